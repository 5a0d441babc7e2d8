package dev.dovetail.planner;

import dev.dovetail.planner.hint.JoinHint;
import dev.dovetail.planner.physical.JoinDecision;
import dev.dovetail.planner.physical.PhysicalJoin;
import dev.dovetail.planner.physical.PhysicalNode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;

/** Compares a finished plan with its query, so that no hint is lost in silence. */
final class Warnings {
  private final Set<String> unknownTables = new LinkedHashSet<>();
  private final List<JoinHint> unused = new ArrayList<>();
  private final Set<String> warnings = new LinkedHashSet<>();

  private Warnings() {}

  static List<String> of(RelNode logical, PhysicalNode root) {
    Warnings found = new Warnings();
    found.collectHints(logical);
    found.inspect(root, false);
    for (JoinHint hint : found.unused) {
      found.warnings.add(
          "The hint " + hint.text() + " was not used: its input is the build side of no join");
    }
    if (!found.unknownTables.isEmpty()) {
      found.warnings.add(
          "Joins were planned without the size of "
              + String.join(", ", found.unknownTables)
              + ": a row count is missing, so see COMPUTE STATS");
    }
    return List.copyOf(found.warnings);
  }

  private void collectHints(RelNode node) {
    unused.addAll(JoinHint.of(node));
    node.accept(
        new RexShuttle() {
          @Override
          public RexNode visitSubQuery(RexSubQuery subquery) {
            collectHints(subquery.rel);
            return super.visitSubQuery(subquery);
          }
        });
    node.getInputs().forEach(this::collectHints);
  }

  private void inspect(PhysicalNode node, boolean joined) {
    if (node instanceof PhysicalJoin join) {
      join.spec().decision().hint().ifPresent(hint -> check(hint, join.spec().decision()));
    } else if (joined && node.size().rows().isEmpty()) {
      RelOptTable table = node.getTable();
      if (table != null) {
        unknownTables.add(String.join(".", table.getQualifiedName()));
      }
    }
    for (int i = 0; i < node.getInputs().size(); i++) {
      inspect(node.input(i), joined || node instanceof PhysicalJoin);
    }
  }

  private void check(JoinHint hint, JoinDecision decision) {
    unused.removeIf(other -> other.id() == hint.id() && other.kind() == hint.kind());
    if (!decision.obeysHint()) {
      warnings.add("The hint " + hint.text() + " cannot be obeyed: " + decision.why());
    }
  }
}
