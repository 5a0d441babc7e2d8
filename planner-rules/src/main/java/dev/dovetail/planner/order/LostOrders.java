package dev.dovetail.planner.order;

import com.google.common.collect.Iterables;
import dev.dovetail.planner.logical.AliasedScan;
import dev.dovetail.planner.physical.JoinKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;

/** Remembers the best orders that a search compared, to show why the winner won. */
final class LostOrders implements Consumer<Subplan> {
  private static final int SHOWN = 5;

  private final JoinGraph graph;
  private final List<Subplan> best = new ArrayList<>();

  LostOrders(JoinGraph graph) {
    this.graph = graph;
  }

  @Override
  public void accept(Subplan plan) {
    if (plan.set().leaves.cardinality() < graph.leaves().size()) {
      return;
    }
    int rank = best.size();
    while (rank > 0 && plan.beats(best.get(rank - 1))) {
      rank--;
    }
    best.add(rank, plan);
    if (best.size() > SHOWN + 1) {
      best.remove(SHOWN + 1);
    }
  }

  /** The winner, then the orders that came closest, and the written one. */
  List<OrderChoice.Order> ranking(Subplan winner, Subplan written) {
    Map<String, OrderChoice.Order> orders = new LinkedHashMap<>();
    for (Subplan plan : Iterables.concat(List.of(winner), best, List.of(written))) {
      orders.computeIfAbsent(describe(plan), text -> new OrderChoice.Order(text, plan.cost()));
    }
    return List.copyOf(orders.values());
  }

  private String describe(Subplan plan) {
    Subplan.LastJoin join = plan.join();
    if (join == null) {
      List<String> aliases = new ArrayList<>();
      collectAliases(graph.leaves().get(plan.set().firstLeaf()).node(), aliases);
      return aliases.size() == 1 ? aliases.get(0) : aliases.toString();
    }
    String operator = join.kind() == JoinKind.INNER ? "JOIN" : join.kind().label();
    return "(" + describe(join.probe()) + " " + operator + " " + describe(join.build()) + ")";
  }

  private static void collectAliases(RelNode node, List<String> aliases) {
    if (node instanceof TableScan scan) {
      aliases.add(AliasedScan.aliasOf(scan));
    }
    node.getInputs().forEach(input -> collectAliases(input, aliases));
  }
}
