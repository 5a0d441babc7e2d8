/**
 * Plans a query's joins. {@link dev.dovetail.planner.Planner} runs every step in one call, and
 * {@code dev.dovetail.planner.rules} offers the same steps to a host's own planner.
 */
@NullMarked
package dev.dovetail.planner;

import org.jspecify.annotations.NullMarked;
