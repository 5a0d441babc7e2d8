package dev.dovetail.planner.sql;

import dev.dovetail.planner.sql.OuterValues.Carrier;
import dev.dovetail.planner.sql.OuterValues.Hoisted;
import dev.dovetail.planner.sql.OuterValues.Shadowed;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.validate.ListScope;
import org.apache.calcite.sql.validate.SelectScope;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.util.ControlFlowException;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Gives an aggregate that reads only outer columns to the nearest query that has one of them, where
 * Calcite gives every aggregate to the query in which it is written (CALCITE-6104). In
 *
 * <pre>{@code SELECT k FROM t GROUP BY k HAVING EXISTS (SELECT * FROM u WHERE x = SUM(y))}</pre>
 *
 * a {@link Hoisted} takes the place of the SUM, which moves beside the subquery, as a second
 * operand of a {@link Carrier}.
 *
 * <p>Calcite decides which queries aggregate before it looks up any name, yet only the names tell
 * whose an aggregate is. So a copy of the statement is validated. When such an aggregate turns up,
 * its owner is noted, and validation starts again on a new copy in which it is moved first.
 */
final class OuterAggregates {
  /** Abandons the validation of a copy. */
  private static final class Found extends ControlFlowException {
    private static final long serialVersionUID = 1L;
  }

  private final NameBinder names;

  /** For each call of the current copy, the one in the statement. */
  private final IdentityHashMap<SqlNode, SqlNode> originals = new IdentityHashMap<>();

  /** For the statement's outer aggregates that are known so far, the queries that own them. */
  private final IdentityHashMap<SqlNode, SqlNode> owners = new IdentityHashMap<>();

  OuterAggregates(NameBinder names) {
    this.names = names;
  }

  SqlNode validate(SqlNode statement, UnaryOperator<SqlNode> validation) {
    while (true) {
      originals.clear();
      try {
        return validation.apply(SqlTrees.copy(statement, originals::put));
      } catch (Found e) {
        Util.swallow(e, null);
      }
    }
  }

  /** Looks through a query block or a join whose names are bound. */
  void find(SqlCall block, ListScope scope) {
    if (originals.isEmpty() || VisibleColumns.enclosing(scope).isEmpty()) {
      return;
    }
    SqlNode from = block instanceof SqlSelect select ? select.getFrom() : null;
    for (SqlNode clause : SqlTrees.children(block)) {
      if (block instanceof SqlJoin join ? clause == join.getCondition() : clause != from) {
        findIn(clause, scope);
      }
    }
  }

  private void findIn(SqlNode node, ListScope scope) {
    if (node.getKind() == SqlKind.OVER) {
      SqlTrees.children(node)
          .forEach(part -> SqlTrees.children(part).forEach(operand -> findIn(operand, scope)));
    } else if (node instanceof SqlCall call && OuterValues.isAggregate(call)) {
      Set<@Nullable SqlValidatorScope> read = new HashSet<>();
      collectScopes(call, scope, read);
      if (!read.isEmpty() && !read.contains(null)) {
        note(
            call,
            VisibleColumns.enclosing(scope).stream()
                .filter(read::contains)
                .findFirst()
                .orElseThrow());
      }
    } else if (!node.isA(SqlKind.QUERY)) {
      SqlTrees.children(node).forEach(child -> findIn(child, scope));
    }
  }

  /** Null stands for the query's own columns, and for a subquery. */
  private void collectScopes(SqlNode node, ListScope scope, Set<@Nullable SqlValidatorScope> read) {
    if (node instanceof SqlIdentifier id && !id.isStar()) {
      read.add(names.outerScope(id, scope));
    } else if (node instanceof SqlCall call && call.getOperator() instanceof Shadowed column) {
      read.add(column.scope);
    } else if (node.isA(SqlKind.QUERY)) {
      read.add(null);
    } else {
      SqlTrees.children(node).forEach(child -> collectScopes(child, scope, read));
    }
  }

  private void note(SqlCall aggregate, ListScope owner) {
    SqlNode original = originals.get(aggregate);
    SqlNode query = owner instanceof SelectScope ? originals.get(owner.getNode()) : null;
    if (original == null || query == null || owners.put(original, query) != null) {
      throw new SqlTextException(
          "An aggregate of an outer query's columns must be in that query's select list, HAVING or ORDER BY",
          aggregate.getParserPosition());
    }
    throw new Found();
  }

  /** Takes the aggregates that a query is known to own out of its subqueries. */
  void hoistInto(SqlSelect select) {
    if (owners.isEmpty() || !originals.containsKey(select)) {
      return;
    }
    carry(select.getSelectList(), select);
    if (select.getHaving() != null) {
      select.setHaving(carry(select.getHaving(), select));
    }
    if (select.getOrderList() != null) {
      carry(select.getOrderList(), select);
    }
  }

  private SqlNode carry(SqlNode node, SqlSelect owner) {
    if (node instanceof SqlCall call && call.getOperator().isAggregator()) {
      return node;
    }
    boolean takesTable =
        node instanceof SqlCall call
            && !call.isA(SqlKind.QUERY)
            && call.operandCount() > 0
            && !call.getOperator().argumentMustBeScalar(call.operandCount() - 1)
            && call.operand(call.operandCount() - 1) instanceof SqlCall last
            && last.isA(SqlKind.QUERY);
    if (!takesTable && !node.isA(SqlKind.QUERY)) {
      return SqlTrees.replaceChildren(node, child -> carry(child, owner));
    }
    List<Hoisted> hoisted = new ArrayList<>();
    List<SqlNode> operands = new ArrayList<>();
    operands.add(hoist(node, owner, hoisted));
    hoisted.forEach(one -> operands.add(one.aggregate));
    return hoisted.isEmpty()
        ? node
        : new Carrier(hoisted).createCall(node.getParserPosition(), operands);
  }

  private SqlNode hoist(SqlNode node, SqlSelect owner, List<Hoisted> hoisted) {
    if (owners.get(originals.get(node)) != originals.get(owner)) {
      return SqlTrees.replaceChildren(node, child -> hoist(child, owner, hoisted));
    }
    hoisted.add(new Hoisted(owner, (SqlCall) node));
    return Util.last(hoisted).createCall(node.getParserPosition());
  }
}
