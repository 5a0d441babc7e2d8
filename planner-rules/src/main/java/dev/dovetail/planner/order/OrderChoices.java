package dev.dovetail.planner.order;

import com.google.common.base.Suppliers;
import com.google.common.collect.ForwardingList;
import com.google.common.collect.ImmutableList;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.hint.Hints;
import dev.dovetail.planner.logical.Opaque;
import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;

/**
 * The choices of a query whose order was forced. The last compares that order with the cheapest,
 * which takes a second search. Only advice and EXPLAIN read it, so it is made when the list is
 * first read.
 */
public final class OrderChoices extends ForwardingList<OrderChoice> {
  private final Supplier<List<OrderChoice>> all;

  /**
   * Prepares the comparison.
   *
   * @param free an orderer that nothing forces
   * @param unordered the plan as the forced orderer got it
   */
  OrderChoices(
      List<OrderChoice> byCost, OrderChoice.Order forced, JoinOrderer free, RelNode unordered) {
    all =
        Suppliers.memoize(
            () -> {
              OrderChoice.Order cheapest = free.cheapest(withoutStraightJoins(unordered));
              return ImmutableList.<OrderChoice>builder()
                  .addAll(byCost)
                  .add(new OrderChoice(forced, List.of(cheapest)))
                  .build();
            });
  }

  private static RelNode withoutStraightJoins(RelNode original) {
    RelNode node = Opaque.mapInputs(original, OrderChoices::withoutStraightJoins);
    return node instanceof Join join && Hints.isStraight(join)
        ? join.withHints(
            Each.filter(
                join.getHints(),
                hint -> !hint.hintName.equalsIgnoreCase(Hints.STRAIGHT_JOIN.hintName)))
        : node;
  }

  @Override
  protected List<OrderChoice> delegate() {
    return all.get();
  }
}
