/**
 * Plans a query's joins. {@link dev.dovetail.planner.Planner} runs every step in one call, and
 * {@link dev.dovetail.planner.DovetailPrograms} and {@link dev.dovetail.planner.DovetailRules}
 * offer the same steps to a host's own planner.
 */
@NullMarked
package dev.dovetail.planner;

import org.jspecify.annotations.NullMarked;
