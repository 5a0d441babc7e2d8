/** Rows that wait on disk. Start at {@link dev.dovetail.exec.spill.Partitions}. */
@NullMarked
package dev.dovetail.exec.spill;

import org.jspecify.annotations.NullMarked;
