package dev.dovetail.planner;

import com.google.common.collect.Iterables;
import dev.dovetail.planner.decide.Placements;
import dev.dovetail.planner.hint.JoinHint;
import dev.dovetail.planner.hint.TableHints;
import dev.dovetail.planner.logical.NearestJoin;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.OrderedJoin;
import dev.dovetail.planner.logical.PushedQuery;
import dev.dovetail.planner.physical.JoinDecision;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.TableScan;
import org.jspecify.annotations.Nullable;

/** Compares an ordered plan with its query, so that no hint is lost in silence. */
final class Warnings {
  private final Placements placements;
  private final Set<String> unknownTables = new LinkedHashSet<>();
  private final List<JoinHint> unused = new ArrayList<>();
  private final Set<String> tableHints = new HashSet<>();
  private final Set<String> warnings = new LinkedHashSet<>();

  private Warnings(Placements placements) {
    this.placements = placements;
  }

  /** {@code logical} is the query as it was given, or null if it has no hints. */
  static List<String> of(
      @Nullable RelNode logical, RelNode ordered, Placements placements, List<String> ofOrdering) {
    Warnings found = new Warnings(placements);
    found.warnings.addAll(ofOrdering);
    if (logical != null) {
      Nodes.forEachWithSubqueries(logical, found::collectHints);
    }
    found.inspect(ordered, false);
    for (JoinHint hint : found.unused) {
      found.warnings.add(
          "The hint " + hint.text() + " was not used: its input is the build side of no join");
    }
    if (!found.unknownTables.isEmpty()) {
      found.warnings.add(
          "Joins were planned without a row count for "
              + String.join(", ", found.unknownTables)
              + ": see COMPUTE STATS");
    }
    return List.copyOf(found.warnings);
  }

  private void collectHints(RelNode node) {
    for (JoinHint hint : Iterables.concat(JoinHint.of(node), TableHints.requested(node))) {
      // A hint that names a table is copied to each node that inherits it.
      if (!hint.namesTable() || tableHints.add(hint.text())) {
        unused.add(hint);
      }
    }
  }

  private void inspect(RelNode node, boolean joined) {
    boolean ordered = node instanceof OrderedJoin || node instanceof NearestJoin;
    if (ordered) {
      JoinDecision decision = placements.plan((Join) node).spec().decision();
      if (decision.hint().isPresent()) {
        check(decision.hint().get(), decision);
      }
    } else if (node instanceof PushedQuery query) {
      query.scans().forEach(scan -> inspect(scan, joined));
    } else if (node instanceof TableScan scan
        && joined
        && !placements.estimator().estimate(scan).known()) {
      unknownTables.add(String.join(".", scan.getTable().getQualifiedName()));
    }
    for (RelNode input : node.getInputs()) {
      inspect(input, joined || ordered);
    }
  }

  private void check(JoinHint hint, JoinDecision decision) {
    Predicate<JoinHint> same =
        other ->
            other.id() == hint.id()
                && other.kind() == hint.kind()
                && (hint.id() != JoinHint.NO_ID || other.text().equals(hint.text()));
    if (hint.id() == JoinHint.NO_ID) {
      // A host's hints look alike, so each use accounts for only one.
      unused.stream().filter(same).findFirst().ifPresent(unused::remove);
    } else {
      unused.removeIf(same);
    }
    if (!decision.obeysHint()) {
      warnings.add("The hint " + hint.text() + " cannot be obeyed: " + decision.why());
    }
  }
}
