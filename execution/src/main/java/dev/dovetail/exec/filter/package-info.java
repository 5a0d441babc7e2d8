/**
 * Runtime filters: what the side of a join that ends first tells the scans of the other. Start at
 * {@link dev.dovetail.exec.filter.KeyFilter}.
 */
@NullMarked
package dev.dovetail.exec.filter;

import org.jspecify.annotations.NullMarked;
