package dev.dovetail.planner.sql;

import com.google.common.collect.ImmutableList;
import dev.dovetail.collect.Each;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Edits a parse tree in place, which keeps what Calcite's copying shuttles would lose. */
public final class SqlTrees {
  static final Set<SqlKind> SORT_DIRECTIONS =
      Set.of(SqlKind.DESCENDING, SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST);

  private SqlTrees() {}

  /** Puts a value in the place of each {@code ?}, so that the plan can be made for the values. */
  public static SqlNode bind(SqlNode tree, List<SqlNode> values) {
    return tree instanceof SqlDynamicParam parameter
        ? values.get(parameter.getIndex())
        : replaceChildren(tree, child -> bind(child, values));
  }

  /** Returns the node itself, unless it is of a class that cannot be changed. */
  static SqlNode replaceChildren(SqlNode node, UnaryOperator<SqlNode> replacement) {
    if (node instanceof SqlNodeList list) {
      for (int i = 0; i < list.size(); i++) {
        if (list.get(i) != null) {
          list.set(i, replacement.apply(list.get(i)));
        }
      }
    } else if (node instanceof SqlCall call) {
      List<SqlNode> operands = call.getOperandList();
      SqlCall result = call;
      for (int i = 0; i < operands.size(); i++) {
        SqlNode operand = operands.get(i);
        SqlNode replaced = operand == null ? null : replacement.apply(operand);
        if (replaced != operand && call instanceof SqlOrderBy) {
          List<SqlNode> changed = new ArrayList<>(result.getOperandList());
          changed.set(i, replaced);
          result = call.getOperator().createCall(call.getParserPosition(), changed);
        } else if (replaced != operand) {
          call.setOperand(i, replaced);
        }
      }
      return result;
    }
    return node;
  }

  /** A copy that shares no node that validation changes. */
  static SqlNode copy(SqlNode node) {
    return copy(node, (copy, original) -> {});
  }

  /** As {@link #copy(SqlNode)}, telling a listener of each new call and its original. */
  static SqlNode copy(SqlNode node, BiConsumer<SqlNode, SqlNode> listener) {
    SqlParserPos pos = node.getParserPosition();
    if (node instanceof SqlNodeList list) {
      return replaceChildren(new SqlNodeList(list, pos), child -> copy(child, listener));
    }
    if (!(node instanceof SqlCall call)) {
      return node instanceof SqlIdentifier || SqlUtil.isNullLiteral(node, false)
          ? node.clone(pos)
          : node;
    }
    List<SqlNode> operands = new ArrayList<>(call.getOperandList());
    operands.replaceAll(operand -> operand == null ? null : copy(operand, listener));
    SqlNode copy = call.getOperator().createCall(call.getFunctionQuantifier(), pos, operands);
    listener.accept(copy, node);
    return copy;
  }

  static boolean isLeaf(SqlNode node) {
    return !(node instanceof SqlCall || node instanceof SqlNodeList);
  }

  /** The operands of a call, or the elements of a list, that are there. */
  static List<SqlNode> children(SqlNode node) {
    List<SqlNode> all =
        node instanceof SqlCall call
            ? call.getOperandList()
            : node instanceof SqlNodeList list ? list : ImmutableList.of();
    return all instanceof ImmutableList ? all : Each.filter(all, Objects::nonNull);
  }

  /** {@code SELECT items FROM from}, to which the caller may add clauses. */
  static SqlSelect select(SqlNodeList items, SqlNode from, SqlParserPos pos) {
    return new SqlSelect(
        pos, null, items, from, null, null, null, null, null, null, null, null, null);
  }

  static SqlNode cast(SqlNode value, RelDataType type) {
    return SqlStdOperatorTable.CAST.createCall(
        value.getParserPosition(), value, SqlTypeUtil.convertTypeToSpec(type).withNullable(null));
  }
}
