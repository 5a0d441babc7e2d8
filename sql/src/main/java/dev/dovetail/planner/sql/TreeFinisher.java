package dev.dovetail.planner.sql;

import com.google.common.collect.Sets;
import dev.dovetail.planner.options.Options.Dialect;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * One walk over a freshly parsed tree: it puts hints and semi joins on their nodes, balances chains
 * of AND and OR, makes JOIN bind tighter than a comma, rewrites row subqueries, and refuses a tree
 * that later passes could not recurse on.
 */
final class TreeFinisher {
  /** Each table of a FROM clause, and each operator of a chain but AND and OR, is a level. */
  private static final int MAX_DEPTH = 1000;

  /** A CASE with a value repeats it, so nesting them multiplies the tree. */
  private static final long MAX_EXTRA_NODES = 100_000;

  private static final long MAX_NODES_PER_TOKEN = 20;

  static final int JOIN_TYPE_OPERAND = 2;

  private final TokenSource source;
  private final LiteralRuns runs;
  private final UnaryOperator<SqlNode> finisher = this::finish;
  private final Set<SqlNode> sortedQueries = Sets.newIdentityHashSet();
  private int depth;

  private long nodesLeft;

  TreeFinisher(TokenSource source, LiteralRuns runs) {
    this.runs = runs;
    this.source = source;
    nodesLeft = MAX_EXTRA_NODES + MAX_NODES_PER_TOKEN * source.tokenCount();
  }

  SqlNode finish(SqlNode node) {
    source.checkCancel();
    if (++depth > MAX_DEPTH) {
      throw new SqlTextException(
          "The statement is nested more than " + MAX_DEPTH + " levels deep",
          node.getParserPosition());
    }
    if (--nodesLeft < 0) {
      throw RepeatedOperands.refusal(node);
    }
    SqlNode result;
    if (SqlTrees.isLeaf(node)) {
      result = node;
    } else if (node.getKind() == SqlKind.AND || node.getKind() == SqlKind.OR) {
      SqlOperator operator = ((SqlCall) node).getOperator();
      result = balance(operator, terms(node));
    } else {
      result = SqlTrees.replaceChildren(runs.restore(node), finisher);
      if (result instanceof SqlSelect select) {
        attachHints(select);
      } else if (result instanceof SqlJoin join && join.getJoinType() != JoinType.COMMA) {
        result = finishJoin(join);
      } else if (result instanceof SqlOrderBy sorted && !sortedQueries.add(sorted.query)) {
        // CASE's copies of its value share this query, and each would move its ORDER BY into it.
        result = SqlTrees.copy(sorted);
      } else if (result.isA(SqlKind.BINARY_COMPARISON)) {
        result = compareWithRowSubquery((SqlCall) result);
      }
    }
    depth--;
    return result;
  }

  private List<SqlNode> terms(SqlNode chain) {
    List<SqlNode> terms = new ArrayList<>();
    Deque<SqlNode> pending = new ArrayDeque<>(List.of(chain));
    while (!pending.isEmpty()) {
      SqlNode next = pending.pop();
      if (next.getKind() == chain.getKind()) {
        pending.push(((SqlCall) next).operand(1));
        pending.push(((SqlCall) next).operand(0));
      } else {
        terms.add(finish(next));
      }
    }
    return terms;
  }

  private static SqlNode balance(SqlOperator operator, List<SqlNode> terms) {
    if (terms.size() == 1) {
      return terms.get(0);
    }
    int half = (terms.size() + 1) / 2;
    SqlNode left = balance(operator, terms.subList(0, half));
    SqlNode right = balance(operator, terms.subList(half, terms.size()));
    return operator.createCall(left.getParserPosition(), left, right);
  }

  private void attachHints(SqlSelect select) {
    SqlNode keywords = select.getOperandList().get(0);
    List<SqlHint> hints = source.hintsAt(keywords.getParserPosition());
    if (!hints.isEmpty()) {
      select.setHints(new SqlNodeList(hints, keywords.getParserPosition()));
    }
  }

  private SqlNode finishJoin(SqlJoin join) {
    SqlParserPos pos = join.getJoinTypeNode().getParserPosition();
    List<SqlHint> hints = source.hintsAt(pos);
    JoinType semi = source.semiJoinAt(pos);
    boolean mirrored = semi != null && join.getJoinType() == JoinType.RIGHT;
    if (join.getJoinType() == JoinType.INNER && join.getCondition() == null && !join.isNatural()) {
      join.setOperand(VisibleColumns.CONDITION_TYPE_OPERAND, JoinConditionType.ON.symbol(pos));
      join.setOperand(VisibleColumns.CONDITION_OPERAND, SqlLiteral.createBoolean(true, pos));
    }
    // Impala joins strictly from left to right, and semi joins are its syntax.
    SqlNode result =
        source.dialect() == Dialect.IMPALA || semi != null ? join : bindTighterThanComma(join);
    if (!hints.isEmpty() || semi != null) {
      join.setOperand(
          JOIN_TYPE_OPERAND,
          SqlLiteral.createSymbol(
              semi == null ? join.getJoinType() : semi, new HintedPosition(pos, hints, mirrored)));
    }
    if (mirrored) {
      SqlNode left = join.getLeft();
      join.setLeft(join.getRight());
      join.setRight(left);
    }
    return result;
  }

  /**
   * Calcite reads {@code a, b RIGHT JOIN c} as {@code (a, b) RIGHT JOIN c}; the standard reads it
   * as {@code a, (b RIGHT JOIN c)}. Where the two agree, the written order is left as it is.
   */
  private static SqlNode bindTighterThanComma(SqlJoin join) {
    boolean differs =
        join.getJoinType() == JoinType.RIGHT
            || join.getJoinType() == JoinType.FULL
            || join.isNatural()
            || join.getConditionType() == JoinConditionType.USING;
    SqlJoin first = join;
    while (differs && first.getLeft() instanceof SqlJoin left && !SemiJoins.is(left)) {
      if (left.getJoinType() == JoinType.COMMA) {
        first.setLeft(left.getRight());
        left.setRight(join);
        return left;
      }
      first = left;
    }
    return join;
  }

  /** {@code (a, b) = (q)} becomes {@code (SELECT (a, b) = (x, y) FROM (q) AS t (x, y))}. */
  private static SqlNode compareWithRowSubquery(SqlCall comparison) {
    int side = comparison.operand(0).isA(SqlKind.QUERY) ? 0 : 1;
    SqlNode query = comparison.operand(side);
    SqlNode row = comparison.operand(1 - side);
    if (!query.isA(SqlKind.QUERY)
        || row.getKind() != SqlKind.ROW
        || comparison.isA(Set.of(SqlKind.IS_DISTINCT_FROM, SqlKind.IS_NOT_DISTINCT_FROM))) {
      return comparison;
    }
    SqlParserPos pos = comparison.getParserPosition();
    List<SqlNode> aliased = new ArrayList<>(List.of(query, new SqlIdentifier("$row", pos)));
    List<SqlNode> fields = new ArrayList<>();
    for (int i = 0; i < ((SqlCall) row).operandCount(); i++) {
      aliased.add(new SqlIdentifier("$" + i, pos));
      fields.add(new SqlIdentifier("$" + i, pos));
    }
    comparison.setOperand(side, SqlStdOperatorTable.ROW.createCall(pos, fields));
    SqlNode from = SqlStdOperatorTable.AS.createCall(pos, aliased);
    return SqlTrees.select(SqlNodeList.of(comparison), from, pos);
  }
}
