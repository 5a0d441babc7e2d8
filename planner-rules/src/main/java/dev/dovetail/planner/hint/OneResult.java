package dev.dovetail.planner.hint;

import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexNode;

/**
 * Marks copies of a subplan that must all give the same rows, though a second run might give
 * others. The mark is a hint on a projection that changes nothing, so a planner that cannot share
 * rows needs to know nothing of it.
 */
public final class OneResult {
  static final String NAME = "ONE_RESULT";

  private OneResult() {}

  /** Marks one copy. All copies get the same {@code id}, and no other subplan does. */
  public static RelNode mark(RelNode copy, int id) {
    RelHint hint = RelHint.builder(NAME).hintOption(Integer.toString(id)).build();
    List<RexNode> columns =
        List.copyOf(copy.getCluster().getRexBuilder().identityProjects(copy.getRowType()));
    return LogicalProject.create(copy, List.of(hint), columns, copy.getRowType(), Set.of());
  }

  /** The id, if a node is such a mark. */
  public static OptionalInt idOf(RelNode node) {
    if (node instanceof Project project) {
      for (RelHint hint : project.getHints()) {
        if (hint.hintName.equals(NAME)) {
          return OptionalInt.of(Integer.parseInt(hint.listOptions.get(0)));
        }
      }
    }
    return OptionalInt.empty();
  }
}
