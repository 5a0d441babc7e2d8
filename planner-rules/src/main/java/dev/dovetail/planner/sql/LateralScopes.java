package dev.dovetail.planner.sql;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.validate.ListScope;
import org.apache.calcite.sql.validate.SelectScope;
import org.apache.calcite.sql.validate.SqlMoniker;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.util.Util;

/**
 * Lets a LATERAL input see the tables to the left of its parentheses. In {@code a JOIN (b CROSS
 * JOIN LATERAL (q))}, Calcite shows {@code q} only {@code b}.
 */
final class LateralScopes {
  private LateralScopes() {}

  /** Shows a join's left tables to the LATERAL inputs of a join on its right. */
  static void widen(SqlJoin join, SqlValidator validator) {
    if (!(join.getRight() instanceof SqlJoin right)) {
      return;
    }
    ListScope both = (ListScope) validator.getJoinScope(join);
    List<SqlValidatorNamespace> left =
        Util.skipLast(
            both.getChildren(), ((ListScope) validator.getJoinScope(right)).getChildren().size());
    List<SqlMoniker> aliases = new ArrayList<>();
    both.findAliases(aliases);
    for (ListScope lateral : scopes(right, validator)) {
      for (int i = 0; i < left.size(); i++) {
        lateral.addChild(left.get(i), aliases.get(i).getFullyQualifiedNames().get(0), true);
      }
    }
  }

  private static List<ListScope> scopes(SqlNode input, SqlValidator validator) {
    SqlNode node = SqlUtil.stripAs(input);
    if (node instanceof SqlJoin join) {
      List<ListScope> scopes = new ArrayList<>(scopes(join.getLeft(), validator));
      scopes.addAll(scopes(join.getRight(), validator));
      return scopes;
    }
    SqlNode query =
        node.getKind() == SqlKind.LATERAL ? SqlUtil.stripAs(((SqlCall) node).operand(0)) : null;
    if (query == null || !query.isA(SqlKind.QUERY)) {
      return List.of();
    }
    SqlValidatorScope scope = validator.getJoinScope(query);
    return List.of((ListScope) (scope instanceof SelectScope select ? select.getParent() : scope));
  }
}
