/**
 * Shows a plan to people and to programs. {@link dev.dovetail.planner.explain.PlanOutline} numbers
 * and describes the nodes, and {@link dev.dovetail.planner.explain.PlanPrinter} writes them as
 * text, JSON or DOT.
 */
@NullMarked
package dev.dovetail.planner.explain;

import org.jspecify.annotations.NullMarked;
