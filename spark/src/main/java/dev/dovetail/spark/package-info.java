/**
 * Runs plans on Spark. Spark schedules, shuffles, broadcasts and retries; the operators inside its
 * tasks are those of {@code dev.dovetail.exec}.
 *
 * <p>Start at {@link dev.dovetail.spark.DriverExchanges}. The driver is the plan's first executor
 * for gathered rows, and {@link dev.dovetail.spark.Sites} says what else runs there. {@link
 * dev.dovetail.spark.StageRunner} runs the rest in stages, {@link dev.dovetail.spark.JoinStages}
 * adapts each join to the build side that it finds, and {@link dev.dovetail.spark.StageTask} is
 * what a task does. {@link dev.dovetail.spark.Ledger} keeps retries from losing or doubling rows.
 */
@NullMarked
package dev.dovetail.spark;

import org.jspecify.annotations.NullMarked;
