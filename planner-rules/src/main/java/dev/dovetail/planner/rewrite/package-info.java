/**
 * Logical rewrites. Three always pay, and run before joins are ordered: {@link
 * dev.dovetail.planner.rewrite.Normalizer}, {@link dev.dovetail.planner.rewrite.PredicatePushDown}
 * and {@link dev.dovetail.planner.rewrite.ColumnTrimmer}, in that order. {@link
 * dev.dovetail.planner.rewrite.SharedResults} comes before them all, for right answers. {@link
 * dev.dovetail.planner.rewrite.RepeatedSubplans} and {@link
 * dev.dovetail.planner.rewrite.EarlyAggregation} go by estimates, and the latter runs on ordered
 * joins. Each keeps a plan's columns and their order, and may change their names and find that one
 * cannot be NULL.
 */
@NullMarked
package dev.dovetail.planner.rewrite;

import org.jspecify.annotations.NullMarked;
