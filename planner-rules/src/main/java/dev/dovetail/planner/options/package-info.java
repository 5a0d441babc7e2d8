/**
 * The settings that steer planning and execution, in Impala's and Trino's spellings.
 *
 * <p>Start at {@link dev.dovetail.planner.options.Options}; {@link
 * dev.dovetail.planner.options.Option} lists the names and parses the values.
 */
@NullMarked
package dev.dovetail.planner.options;

import org.jspecify.annotations.NullMarked;
