/**
 * Scalar expressions over batches.
 *
 * <p>Start at {@link dev.dovetail.exec.expr.Expression}. It is a tree of precompiled kernels,
 * chosen by {@code Compiler}; a call that has no kernel runs on code that Calcite generates.
 */
@NullMarked
package dev.dovetail.exec.expr;

import org.jspecify.annotations.NullMarked;
