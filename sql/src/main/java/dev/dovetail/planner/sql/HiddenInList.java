package dev.dovetail.planner.sql;

import java.util.EnumSet;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlWriter;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/**
 * IN, SOME or ALL of a list, as an operator that Calcite's converter does not know.
 *
 * <p>That converts such lists ahead of their expressions. It overlooks the aggregates within an
 * OVER, so in {@code RANK() OVER (ORDER BY SUM(IF(v IN (1, 2), 1, 0)))} it would look for {@code v}
 * in the groups. And its work on a list is slow, and never used. The name stays, by which a call is
 * matched with a key of GROUP BY.
 */
final class HiddenInList extends Marker {
  private static final Set<SqlKind> KINDS =
      EnumSet.of(SqlKind.IN, SqlKind.NOT_IN, SqlKind.SOME, SqlKind.ALL);

  private static final int MIN_LONG_ITEMS = 1000;

  private final SqlOperator written;

  private HiddenInList(SqlOperator written) {
    super(written.getName());
    this.written = written;
  }

  static boolean isLong(SqlNodeList items) {
    return items.size() >= MIN_LONG_ITEMS;
  }

  /** Hides all of an expression's lists, or only the long ones and those within an OVER. */
  static void hide(@Nullable SqlNode node, boolean all) {
    if (node == null || SqlTrees.isLeaf(node) || node.isA(SqlKind.QUERY)) {
      return;
    }
    if (node instanceof SqlBasicCall call
        && call.isA(KINDS)
        && call.operand(1) instanceof SqlNodeList items
        && (all || isLong(items))) {
      call.setOperator(new HiddenInList(call.getOperator()));
    }
    for (SqlNode child : SqlTrees.children(node)) {
      hide(child, all || node.getKind() == SqlKind.OVER);
    }
  }

  /** A call's operator, hidden or not. */
  static SqlOperator operator(SqlCall call) {
    return call.getOperator() instanceof HiddenInList hidden ? hidden.written : call.getOperator();
  }

  @Override
  public void unparse(SqlWriter writer, SqlCall call, int leftPrec, int rightPrec) {
    written
        .createCall(call.getParserPosition(), call.getOperandList())
        .unparse(writer, leftPrec, rightPrec);
  }

  @Override
  public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
    return validator.deriveType(
        scope, written.createCall(call.getParserPosition(), call.getOperandList()));
  }
}
