package dev.dovetail.planner.sql;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.AliasedScan;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexSimplify;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.schema.TranslatableTable;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql2rel.InitializerExpressionFactory;
import org.apache.calcite.tools.RelBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The scans, filter and projection of an ordinary query block, as the nodes that Calcite would
 * make. On the way to them, Calcite searches each clause for lists, and the whole plan for
 * correlations, and finds nothing to do.
 */
final class PlainBlocks {
  private final ShortcutValidator validator;
  private final RelOptCluster cluster;

  /** The validator must have taken its shortcuts. */
  PlainBlocks(ShortcutValidator validator, RelOptCluster cluster) {
    this.validator = validator;
    this.cluster = cluster;
  }

  /**
   * Whether a block is ordinary. It is not if Calcite has more to do for it, such as dropping the
   * sort on top of a view, or moving a NOT into a condition that has IN.
   */
  boolean serves(SqlSelect select) {
    SqlNode from = SqlUtil.stripAs(select.getFrom());
    return (from instanceof SqlJoin
            || from instanceof SqlSelect
            || (from instanceof SqlIdentifier name && !isTranslatable(table(name))))
        && !select.isDistinct()
        && !select.hasHints()
        && select.getQualify() == null
        && (select.getWhere() == null || !hasNegatedTerm(select.getWhere()))
        && (validator.isAggregate(select) || validator.selectLists.isProjection(select));
  }

  private static boolean hasNegatedTerm(SqlNode condition) {
    return switch (condition.getKind()) {
      case AND, OR -> Each.any(SqlTrees.children(condition), PlainBlocks::hasNegatedTerm);
      case NOT -> ((SqlCall) condition).operand(0).getKind() != SqlKind.EXISTS;
      default -> false;
    };
  }

  RelNode filter(RelNode input, RexNode where) {
    RexBuilder rex = cluster.getRexBuilder();
    List<RexNode> terms =
        RelOptUtil.conjunctions(RexUtil.removeNullabilityCast(rex.getTypeFactory(), where));
    terms.replaceAll(term -> RexSimplify.simplifyComparisonWithNull(term, rex));
    RexNode condition = RexUtil.composeConjunction(rex, terms);
    return condition.isAlwaysTrue() ? input : LogicalFilter.create(input, condition);
  }

  /** Literals alone are left to the builder, which may turn them into VALUES. */
  RelNode project(
      RelNode input, List<RexNode> items, List<String> names, Supplier<RelBuilder> builder) {
    return PlainAggregation.areLiterals(items)
        ? builder.get().push(input).projectNamed(items, names, true).build()
        : LogicalProject.create(input, List.of(), items, names, Set.of());
  }

  /** Calcite would look the table up again. Null unless it needs nothing but a logical scan. */
  @Nullable RelNode scan(SqlIdentifier name) {
    RelOptTable table = table(name);
    if (table == null
        || isTranslatable(table)
        || table.unwrap(InitializerExpressionFactory.class) != null
        || table.getRowType().isDynamicStruct()) {
      return null;
    }
    LogicalTableScan scan = new LogicalTableScan(cluster, cluster.traitSet(), List.of(), table);
    return AliasedScan.of(scan, AliasedScan.aliasOf(scan));
  }

  private @Nullable RelOptTable table(SqlIdentifier name) {
    SqlValidatorNamespace found = Objects.requireNonNull(validator.getNamespace(name)).resolve();
    return found.getNode() == null && found.getTable() instanceof RelOptTable table ? table : null;
  }

  private static boolean isTranslatable(@Nullable RelOptTable table) {
    return table != null && table.unwrap(TranslatableTable.class) != null;
  }
}
