/**
 * Decides how each join's rows meet, and where exchanges go. {@link
 * dev.dovetail.planner.distribute.JoinDecider} holds the rules, and serves the join enumerator too.
 * {@link dev.dovetail.planner.distribute.Placements} applies it to a logical plan.
 */
@NullMarked
package dev.dovetail.planner.distribute;

import org.jspecify.annotations.NullMarked;
