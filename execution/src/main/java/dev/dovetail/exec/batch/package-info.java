/**
 * Column batches: the form in which rows pass between operators.
 *
 * <p>Start at {@link dev.dovetail.exec.batch.Batch} and {@link dev.dovetail.exec.batch.Vector}.
 * {@link dev.dovetail.exec.batch.ColumnType} says which vector holds which SQL type, and {@link
 * dev.dovetail.exec.batch.Keys} how values hash and compare.
 *
 * <p>Batches and vectors are immutable: once made, nobody writes to their arrays, so they may be
 * kept and shared between threads. Arrays are handed out uncopied, for the sake of plain loops.
 *
 * <p>Throughout, a pair {@code (rows, count)} names the positions {@code rows[0..count)}, or {@code
 * 0..count} if {@code rows} is null.
 */
@NullMarked
package dev.dovetail.exec.batch;

import org.jspecify.annotations.NullMarked;
