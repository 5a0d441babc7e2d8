/**
 * Plans what the batch executor has no operator for, and what other sources run themselves. Start
 * at {@link dev.dovetail.planner.foreign.CalciteOperators} for the first and at {@link
 * dev.dovetail.planner.foreign.Adapters} for the second.
 */
@NullMarked
package dev.dovetail.planner.foreign;

import org.jspecify.annotations.NullMarked;
