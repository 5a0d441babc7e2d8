package dev.dovetail.planner.order;

import java.util.List;

/**
 * The order that was chosen for some adjacent joins, and the best of those that lost.
 *
 * @param lost cheapest first, then the written order unless it is among them
 */
public record OrderChoice(Order chosen, List<Order> lost) {
  /**
   * One order.
   *
   * @param text the joins by alias, each with its build side on the right
   * @param cost in bytes
   */
  public record Order(String text, double cost) {}
}
