package dev.dovetail.planner.subquery;

import dev.dovetail.planner.logical.Nodes;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;

/**
 * A correlated subquery, split into an uncorrelated plan and expressions that read both that plan's
 * row and the outer row.
 *
 * <p>For one outer row, the subquery's rows are the {@code outputs} of the rows of {@code rel} that
 * pass the {@code predicates}. If it is {@link Shape#PADDED} and none passes, a row of NULLs stands
 * in, as in a left join; {@code having} is tested after that, and is empty for the other shapes.
 */
record Lifted(
    RelNode rel,
    List<RexNode> predicates,
    List<RexNode> outputs,
    Shape shape,
    List<RexNode> having) {

  /** How many rows pass the predicates for one outer row. */
  enum Shape {
    MANY,
    AT_MOST_ONE,
    /** At most one, and a row of NULLs in place of none: an aggregate without GROUP BY. */
    PADDED
  }

  Lifted(RelNode rel, List<RexNode> predicates, List<RexNode> outputs, Shape shape) {
    this(rel, predicates, outputs, shape, List.of());
  }

  static Lifted uncorrelated(RelNode rel) {
    Shape shape = Rels.hasAtMostOneRow(rel) ? Shape.AT_MOST_ONE : Shape.MANY;
    return new Lifted(rel, List.of(), Nodes.columns(rel), shape);
  }

  Lifted withOutputs(List<RexNode> newOutputs) {
    return new Lifted(rel, predicates, newOutputs, shape, having);
  }

  Lifted withShape(Shape newShape) {
    return new Lifted(rel, predicates, outputs, newShape, having);
  }

  List<RexNode> outputs(Iterable<Integer> indexes) {
    List<RexNode> chosen = new ArrayList<>();
    indexes.forEach(index -> chosen.add(outputs.get(index)));
    return chosen;
  }

  /**
   * The same rows, with outputs that are NULL where an outer join has padded {@code rel}. A
   * constant, COALESCE or outer column would not be, so those test a column that is always TRUE.
   */
  Lifted nullWhenPadded() {
    if (outputs.stream().allMatch(RexInputRef.class::isInstance)) {
      return this;
    }
    ExpressionBuilder expressions = new ExpressionBuilder(rel);
    RelNode marked = Rels.append(rel, expressions.literal(true));
    RexNode present = Rels.lastColumn(marked);
    List<RexNode> guarded =
        outputs.stream()
            .map(e -> e instanceof RexInputRef ? e : expressions.when(present, e))
            .toList();
    return new Lifted(marked, predicates, guarded, shape, having);
  }
}
