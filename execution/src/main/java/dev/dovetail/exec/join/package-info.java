/**
 * One join for every kind and distribution, nested loops included. Start at {@link
 * dev.dovetail.exec.join.Join}.
 */
@NullMarked
package dev.dovetail.exec.join;

import org.jspecify.annotations.NullMarked;
