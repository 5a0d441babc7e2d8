package dev.dovetail.planner.subquery;

import com.google.common.collect.ImmutableList;
import dev.dovetail.planner.logical.Nodes;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * A full join whose condition has subqueries, computed from all pairs of rows so that each input
 * runs only once. It is the last resort, for inputs that might give other rows a second time.
 *
 * <p>Each input's rows are numbered and get one more, of NULLs. A pair is kept if it matches, or if
 * it has one row of NULLs and a window over the other's number shows that it matched nothing.
 */
final class FullJoinOfPairs {
  private FullJoinOfPairs() {}

  static RelNode of(Join join) {
    ExpressionBuilder expressions = new ExpressionBuilder(join);
    RelNode left = numberedWithPadding(join.getLeft());
    RelNode right = numberedWithPadding(join.getRight());
    RelNode product = Nodes.join(left, right, JoinRelType.INNER, List.of(), join.getHints());
    // The condition expects the join's own columns first.
    List<RexNode> columns = Nodes.columns(product);
    columns.add(columns.remove(Nodes.width(left) - 1));
    RelNode pairs = Nodes.project(product, columns);
    int width = Nodes.width(join);
    RexNode rightNumber = Nodes.column(pairs, width);
    RexNode leftNumber = Nodes.column(pairs, width + 1);
    RexNode hasLeft = expressions.isNotNull(leftNumber);
    RexNode hasRight = expressions.isNotNull(rightNumber);

    OuterRows rows = new OuterRows(pairs, join.getVariablesSet());
    RexNode matches =
        rows.evaluate(
            expressions.when(expressions.and(List.of(hasLeft, hasRight)), join.getCondition()));
    RelNode tested = Rels.append(rows.rel(), expressions.when(matches, expressions.count(1)));
    RexNode match = Rels.lastColumn(tested);
    List<RexNode> kept = new ArrayList<>(List.of(expressions.isNotNull(match)));
    for (boolean ofLeft : List.of(true, false)) {
      RexNode partners = expressions.countOver(match, ofLeft ? leftNumber : rightNumber);
      tested = Rels.append(tested, partners);
      kept.add(
          expressions.and(
              List.of(
                  ofLeft ? hasLeft : hasRight,
                  expressions.call(SqlStdOperatorTable.NOT, ofLeft ? hasRight : hasLeft),
                  expressions.call(
                      SqlStdOperatorTable.EQUALS, Rels.lastColumn(tested), expressions.count(0)))));
    }
    return Nodes.filter(tested, List.of(expressions.or(kept.toArray(RexNode[]::new))));
  }

  private static RelNode numberedWithPadding(RelNode input) {
    ExpressionBuilder expressions = new ExpressionBuilder(input);
    RelNode numbered = Rels.append(input, expressions.rowNumber(List.of(), ImmutableList.of()));
    RelNode padding =
        Nodes.project(LogicalValues.createOneRow(input.getCluster()), Rels.nulls(numbered));
    return Nodes.unionAll(List.of(numbered, padding));
  }
}
