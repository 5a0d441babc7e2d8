/**
 * Runtime filters: what a finished build side tells the scans of its probe side. Start at {@link
 * dev.dovetail.exec.filter.KeyFilter}.
 */
@NullMarked
package dev.dovetail.exec.filter;

import org.jspecify.annotations.NullMarked;
