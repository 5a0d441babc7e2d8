package dev.dovetail.planner.sql;

import dev.dovetail.collect.Each;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.BasicSqlType;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.AggregatingSelectScope;
import org.apache.calcite.sql.validate.DelegatingScope;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.jspecify.annotations.Nullable;

/**
 * Finds the expressions of a query block that cannot be wrong, and types them in one walk.
 *
 * <p>An expression is plain if it is a {@link BoundColumn}, or a literal or a call that {@link
 * PlainTypes} knows whose operands are plain. So it has no NULL, parameter or subquery, and no
 * aggregate but in a place that allows one. Calcite would walk it again to expand its names, to
 * infer types, to check each call and to look for aggregates, and find nothing to do.
 */
final class PlainExpressions {
  private final SqlValidator validator;
  private final RelDataTypeFactory types;
  private final Runnable cancelCheck;
  private final IdentityHashMap<SqlNode, RelDataType> plain = new IdentityHashMap<>();

  PlainExpressions(SqlValidator validator, Runnable cancelCheck) {
    this.validator = validator;
    this.cancelCheck = cancelCheck;
    types = validator.getTypeFactory();
  }

  boolean contains(SqlNode node) {
    return plain.containsKey(node);
  }

  boolean containsItems(SqlSelect select) {
    return Each.all(select.getSelectList(), item -> contains(SqlUtil.stripAs(item)));
  }

  /** Null unless the node is plain. */
  @Nullable RelDataType typeOf(SqlNode node) {
    return plain.get(node);
  }

  /** Looks through a query block whose names are bound. */
  void find(SqlSelect select) {
    find(select.getWhere(), validator.getWhereScope(select));
    SqlValidatorScope scope = validator.getSelectScope(select);
    if (!hasGroupingSets(scope)) {
      type(select.getGroup(), null);
      type(select.getSelectList(), scope);
      type(select.getHaving(), scope);
    }
  }

  /** Looks through expressions in which no aggregate is allowed. */
  void find(@Nullable SqlNode node, SqlValidatorScope scope) {
    if (!hasGroupingSets(scope)) {
      type(node, null);
    }
  }

  /** Grouping sets make their keys nullable, to Calcite in subqueries too. */
  private static boolean hasGroupingSets(SqlValidatorScope innermost) {
    for (SqlValidatorScope scope = innermost;
        scope instanceof DelegatingScope delegating;
        scope = delegating.getParent()) {
      SqlNodeList keys =
          scope instanceof AggregatingSelectScope grouped ? grouped.getNode().getGroup() : null;
      if (keys != null && !GroupingSets.isExpressions(keys)) {
        return true;
      }
    }
    return false;
  }

  /** {@code grouped} is the scope of the node's aggregates, or null where none is allowed. */
  private @Nullable RelDataType type(@Nullable SqlNode node, @Nullable SqlValidatorScope grouped) {
    RelDataType type = null;
    if (node instanceof BoundColumn column) {
      type = column.type;
    } else if (node instanceof SqlLiteral literal) {
      type = PlainTypes.of(literal, types);
    } else if (node instanceof SqlNodeList list) {
      addTypes(list, grouped, new ArrayList<>());
    } else if (node instanceof SqlCall call && !call.isA(SqlKind.QUERY)) {
      type = typeCall(call, grouped);
    }
    if (node != null && type != null) {
      plain.put(node, type);
      validator.setValidatedNodeType(node, type);
    }
    return type;
  }

  private @Nullable RelDataType typeCall(SqlCall call, @Nullable SqlValidatorScope grouped) {
    SqlOperator operator = call.getOperator();
    List<RelDataType> operands = new ArrayList<>();
    switch (call.getKind()) {
      case AS -> {
        RelDataType type = type(call.operand(0), grouped);
        return call.operandCount() == 2 ? type : null;
      }
      case LAMBDA -> {
        return null;
      }
      case EXTRACT -> {
        boolean isPlain =
            call.operandCount() == 2
                && type(call.operand(1), grouped) instanceof BasicSqlType date
                && SqlTypeUtil.isDate(date)
                && call.operand(0) instanceof SqlIntervalQualifier unit
                && TimeExpressions.WHOLE_DAYS.contains(unit.timeUnitRange);
        return isPlain ? infer(call, validator.getEmptyScope()) : null;
      }
      case CASE -> {
        return typeCase((SqlCase) call, grouped);
      }
      case IN, NOT_IN -> {
        boolean isPlain = addTypes(List.of(call.<SqlNode>operand(0)), grouped, operands);
        return call.operand(1) instanceof SqlNodeList items
                && addTypes(items, grouped, operands)
                && isPlain
            ? PlainTypes.of(operator, operands, types)
            : null;
      }
      default -> {
        if (operator.isAggregator()) {
          return typeAggregate(call, grouped);
        }
        // OVER, FILTER and their like make something else of an aggregate.
        boolean keepsAggregates = !OuterValues.isAggregate(call) && call.getKind() != SqlKind.OVER;
        return addTypes(call.getOperandList(), keepsAggregates ? grouped : null, operands)
                && !operands.isEmpty()
            ? PlainTypes.of(operator, operands, types)
            : null;
      }
    }
  }

  /** Returns whether all the nodes are plain. */
  private boolean addTypes(
      List<SqlNode> nodes, @Nullable SqlValidatorScope grouped, List<RelDataType> found) {
    boolean isPlain = true;
    for (int i = 0; i < nodes.size(); i++) {
      cancelCheck.run();
      RelDataType type = type(nodes.get(i), grouped);
      if (type == null) {
        isPlain = false;
      } else {
        found.add(type);
      }
    }
    return isPlain;
  }

  private @Nullable RelDataType typeCase(SqlCase choice, @Nullable SqlValidatorScope grouped) {
    List<RelDataType> conditions = new ArrayList<>();
    List<RelDataType> results = new ArrayList<>();
    boolean isPlain = addTypes(choice.getWhenOperands(), grouped, conditions);
    isPlain &= addTypes(choice.getThenOperands(), grouped, results);
    isPlain &= addTypes(Collections.singletonList(choice.getElseOperand()), grouped, results);
    return isPlain
            && PlainTypes.of(SqlStdOperatorTable.AND, conditions, types) != null
            && PlainTypes.areAlike(results)
        ? infer(choice, validator.getEmptyScope())
        : null;
  }

  private @Nullable RelDataType typeAggregate(SqlCall call, @Nullable SqlValidatorScope grouped) {
    List<RelDataType> operands = new ArrayList<>();
    boolean isPlain =
        (call.getOperator() == SqlStdOperatorTable.COUNT && call.isCountStar())
            ? call.getFunctionQuantifier() == null
            : addTypes(call.getOperandList(), null, operands)
                && operands.size() == 1
                && PlainTypes.aggregates(call.getOperator(), operands.get(0));
    return isPlain && grouped != null ? infer(call, grouped) : null;
  }

  private RelDataType infer(SqlCall call, SqlValidatorScope scope) {
    return call.getOperator().inferReturnType(new SqlCallBinding(validator, scope, call));
  }

  /** Converts plain arithmetic, or a plain item with a name; null for any other call. */
  @Nullable RexNode convert(SqlCall call, SqlRexContext context) {
    RelDataType type = plain.get(call);
    if (type != null && call.getKind() == SqlKind.AS) {
      return context.convertExpression(call.operand(0));
    } else if (type == null || !PlainTypes.isArithmetic(call.getOperator())) {
      return null;
    }
    RexNode left = context.convertExpression(call.operand(0));
    RexNode right = context.convertExpression(call.operand(1));
    List<RexNode> operands = List.of(left, right);
    RexBuilder rex = context.getRexBuilder();
    SqlOperator operator = call.getOperator();
    if (SqlTypeUtil.isDate(type)) {
      operator =
          call.getKind() == SqlKind.PLUS
              ? SqlStdOperatorTable.DATETIME_PLUS
              : SqlStdOperatorTable.MINUS_DATE;
    }
    // The plan may know better than the validator whether an operand can be NULL.
    if (operator != SqlStdOperatorTable.MINUS_DATE
        && (left.getType() != plain.get(call.operand(0))
            || right.getType() != plain.get(call.operand(1)))) {
      type = rex.deriveReturnType(call.getOperator(), operands);
    }
    return rex.makeCall(call.getParserPosition(), type, operator, operands);
  }

  /** Whether a node, which need not be plain, has no name but bound ones, outside subqueries. */
  boolean isExpanded(@Nullable SqlNode node) {
    if (node == null || node instanceof SqlSelect || plain.containsKey(node)) {
      return true;
    } else if (node instanceof SqlIdentifier name) {
      return name instanceof BoundColumn || name.isStar();
    } else if (node.getKind() == SqlKind.AS) {
      return isExpanded(((SqlCall) node).operand(0));
    } else if (node instanceof SqlUnknownLiteral || node.getKind() == SqlKind.ROW) {
      // Expanding reads such a literal's text, and writes out a star in a row.
      return false;
    }
    for (SqlNode child : SqlTrees.children(node)) {
      if (!isExpanded(child)) {
        return false;
      }
    }
    return true;
  }
}
