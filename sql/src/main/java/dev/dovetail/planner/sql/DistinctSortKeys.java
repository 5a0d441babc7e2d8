package dev.dovetail.planner.sql;

import dev.dovetail.collect.Each;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.validate.ListScope;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.util.Litmus;
import org.apache.calcite.util.Static;

/** The sort keys of a SELECT DISTINCT, which may read only what its validated select list has. */
final class DistinctSortKeys {
  private final SqlValidator validator;
  private final NameBinder names;
  private final SqlSelect select;
  private final ListScope own;

  DistinctSortKeys(SqlValidator validator, NameBinder names, SqlSelect select) {
    this.validator = validator;
    this.names = names;
    this.select = select;
    own = (ListScope) validator.getWhereScope(select);
  }

  boolean isSelected(SqlNode key) {
    return key.isA(SqlTrees.SORT_DIRECTIONS)
        ? isSelected(((SqlCall) key).operand(0))
        : isItem(validator.expandOrderExpr(select, key));
  }

  private boolean isItem(SqlNode value) {
    return Each.any(
        select.getSelectList(), item -> SqlUtil.stripAs(item).equalsDeep(value, Litmus.IGNORE));
  }

  /**
   * Checks the subqueries of validated keys. Calcite lets them read any column, and then keeps a
   * row for each of their values.
   */
  void checkSubqueries(SqlNode keys) {
    check(keys, own);
  }

  private void check(SqlNode node, ListScope scope) {
    if (scope != own && isItem(node)) {
      return;
    }
    if (node instanceof SqlIdentifier id
        && !id.isSimple()
        && validator.getNamespace(id) == null
        && names.outerScope(id, scope) == own
        && !isItem(id.getComponent(0, 2))) {
      throw validator.newValidationError(id, Static.RESOURCE.notSelectDistinctExpr(id.toString()));
    }
    SqlValidatorScope inner =
        node instanceof SqlSelect query
            ? validator.getWhereScope(query)
            : node instanceof SqlJoin ? validator.getJoinScope(node) : scope;
    SqlTrees.children(node).forEach(child -> check(child, (ListScope) inner));
  }
}
