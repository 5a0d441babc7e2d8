/**
 * Turns subqueries and lateral joins into ordinary joins.
 *
 * <p>Start at {@link dev.dovetail.planner.subquery.Subqueries}, which walks the plan. {@code
 * OuterRows} chooses the join that a subquery becomes, and {@code Lifter} moves the subquery's
 * correlation up into that join's condition.
 */
@NullMarked
package dev.dovetail.planner.subquery;

import org.jspecify.annotations.NullMarked;
