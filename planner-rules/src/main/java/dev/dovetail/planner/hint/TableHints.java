package dev.dovetail.planner.hint;

import dev.dovetail.collect.Each;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.hint.RelHint;

/**
 * Hints that name tables, as Calcite's own parser leaves them: {@code BROADCAST(orders)} on the
 * root of a query block, and on whichever nodes the host's hint strategies let inherit it.
 * Calcite's plans keep no aliases, so a hint must give the table's name.
 */
public final class TableHints {
  private TableHints() {}

  /** Puts each hint also on the joins below it that have one of its tables as an input. */
  public static RelNode toJoins(RelNode plan) {
    return spread(plan, List.of());
  }

  private static RelNode spread(RelNode node, List<RelHint> above) {
    List<RelHint> hints = Hints.ofHost(node).isEmpty() ? above : Hints.union(above, on(node));
    List<RelNode> inputs = Each.map(node.getInputs(), input -> spread(input, hints));
    RelNode copy = inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
    List<RelHint> own = Each.filter(above, hint -> !JoinHint.forTables(hint, node).isEmpty());
    return copy instanceof Join join && !own.isEmpty()
        ? join.withHints(Hints.union(join.getHints(), own))
        : copy;
  }

  /** One hint for each table that a node's hints name, whether or not the plan has that table. */
  public static List<JoinHint> requested(RelNode node) {
    return on(node).stream()
        .flatMap(
            hint ->
                hint.listOptions.stream().flatMap(table -> JoinHint.forTable(hint, table).stream()))
        .toList();
  }

  /** A node's hints that name tables. */
  public static List<RelHint> on(RelNode node) {
    return Each.filter(Hints.ofHost(node), hint -> JoinHint.Kind.named(hint.hintName).isPresent());
  }
}
