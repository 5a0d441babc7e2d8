/**
 * Runs a {@link dev.dovetail.planner.foreign.CalciteOperator}, a row at a time: Calcite's generated
 * code, windows, unusual aggregates, recursion and statements for other databases. Start at {@link
 * dev.dovetail.exec.foreign.ForeignRows}.
 */
@NullMarked
package dev.dovetail.exec.foreign;

import org.jspecify.annotations.NullMarked;
