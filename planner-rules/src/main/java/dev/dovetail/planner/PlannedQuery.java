package dev.dovetail.planner;

import dev.dovetail.planner.order.OrderChoice;
import dev.dovetail.planner.order.OrderChoices;
import dev.dovetail.planner.physical.PhysicalNode;
import java.util.List;
import java.util.stream.Stream;

/**
 * A finished plan.
 *
 * @param warnings hints that were not obeyed, and tables that were joined without a row count
 * @param orderChoices the join orders that won and lost; below EXPLAIN_LEVEL VERBOSE, only one that
 *     hints forced, which is compared with the cheapest when the list is first read
 */
public record PlannedQuery(
    PhysicalNode root, List<String> warnings, List<OrderChoice> orderChoices) {
  public PlannedQuery {
    warnings = List.copyOf(warnings);
    orderChoices = orderChoices instanceof OrderChoices ? orderChoices : List.copyOf(orderChoices);
  }

  /** The same plan with earlier warnings, such as the parser's, ahead of its own. */
  public PlannedQuery withWarnings(List<String> earlier) {
    return earlier.isEmpty()
        ? this
        : new PlannedQuery(
            root, Stream.concat(earlier.stream(), warnings.stream()).toList(), orderChoices);
  }
}
