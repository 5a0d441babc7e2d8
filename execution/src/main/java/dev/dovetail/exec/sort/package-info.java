/**
 * Sorting, in memory or through scratch files, and top-N. Start at {@link
 * dev.dovetail.exec.sort.Sort}.
 */
@NullMarked
package dev.dovetail.exec.sort;

import org.jspecify.annotations.NullMarked;
