package dev.dovetail.planner.sql;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.hint.Hints;
import dev.dovetail.planner.logical.AliasedScan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.Prepare;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.impl.ViewTable;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.validate.AggregatingSelectScope;
import org.apache.calcite.sql.validate.ListScope;
import org.apache.calcite.sql.validate.SqlQualified;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Static;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's converter, making the plan that the query spells out: joins with their hints, scans
 * with their aliases, subqueries as expressions, and nothing simplified, merged or pushed down.
 *
 * <p>A node whose expressions hold a correlated subquery declares one variable, which stands for
 * its input row (for a join, the left row and then the right).
 */
public final class DovetailConverter extends SqlToRelConverter {
  /** The configuration that this converter needs; a host may give it its own hint table. */
  public static final Config DEFAULT_CONFIG =
      SqlToRelConverter.config()
          .withHintStrategyTable(Hints.TABLE)
          .withInSubQueryThreshold(Integer.MAX_VALUE)
          .withRelBuilderConfigTransform(
              builder ->
                  builder
                      .withSimplify(false)
                      .withBloat(-1)
                      .withPruneInputOfAggregate(false)
                      .withAggregateUnique(true));

  private final SqlValidator sqlValidator;
  private final HintBinder hints;
  private final Correlations correlations;
  private final ExpressionConverter expressions;
  private final JoinConverter joins;
  private final WithItems withItems;
  private final Expansions expansions;
  private final Runnable cancelCheck;

  /** Null unless the validator takes shortcuts, as it does only with Dovetail's own settings. */
  private final @Nullable PlainExpressions plain;

  private final @Nullable PlainBlocks blocks;

  /** The aggregation whose select list is being converted. */
  private @Nullable PlainAggregation aggregation;

  /** The nodes whose rows are groups. With GROUP_ID or repeated sets, these are no aggregates. */
  private final Set<RelNode> groups = Sets.newIdentityHashSet();

  private int queryDepth;

  public DovetailConverter(
      RelOptTable.ViewExpander views,
      SqlValidator validator,
      Prepare.CatalogReader catalog,
      RelOptCluster cluster,
      SqlRexConvertletTable convertlets,
      Config config) {
    this(
        views,
        validator,
        catalog,
        cluster,
        convertlets,
        config,
        new HintBinder(config.getHintStrategyTable(), catalog.nameMatcher()),
        new Expansions(),
        () -> {});
  }

  DovetailConverter(
      RelOptTable.ViewExpander views,
      SqlValidator validator,
      Prepare.CatalogReader catalog,
      RelOptCluster cluster,
      SqlRexConvertletTable convertlets,
      Config config,
      HintBinder hints,
      Expansions expansions,
      Runnable cancelCheck) {
    super(views, validator, catalog, cluster, new Convertlets(convertlets), config);
    this.sqlValidator = validator;
    this.hints = hints;
    this.expansions = expansions;
    this.cancelCheck = cancelCheck;
    plain = validator instanceof ShortcutValidator own && own.takesShortcuts() ? own.plain : null;
    blocks = plain == null ? null : new PlainBlocks((ShortcutValidator) validator, cluster);
    correlations = new Correlations(cluster);
    joins = new JoinConverter(validator, hints, correlations, this::convertInput, this::over);
    withItems = new WithItems(correlations);
    expressions = new ExpressionConverter(cluster, correlations, hints, this::convertSubquery);
  }

  /** Messages about the hints that were unknown, or had no join to go on. */
  public List<String> warnings() {
    return hints.warnings();
  }

  @Override
  public RelRoot convertQuery(SqlNode query, boolean needsValidation, boolean top) {
    queryDepth++;
    RelRoot root = super.convertQuery(query, needsValidation, top);
    return --queryDepth > 0 ? root : root.withRel(correlations.resolve(root.rel));
  }

  /** The validator and the plan can disagree on nullability, and Calcite then gives up. */
  @Override
  protected RelRoot convertQueryRecursive(
      SqlNode query, boolean top, @Nullable RelDataType targetRowType) {
    cancelCheck.run();
    expansions.add(Expansions.NODES_PER_INPUT, query);
    RelRoot root = super.convertQueryRecursive(query, top, targetRowType);
    if (Coercion.typeBeforeCast(sqlValidator, query) != null) {
      root = RelRoot.of(expressions.castColumns(root.project(), rowType(query)), root.kind);
    }
    RelDataType validated = sqlValidator.getValidatedNodeTypeIfKnown(query);
    if (validated != null && validated.isStruct() && query.isA(SqlKind.QUERY)) {
      List<RelDataTypeField> converted = root.rel.getRowType().getFieldList();
      RelDataTypeFactory.Builder row = typeFactory.builder();
      for (RelDataTypeField field : validated.getFieldList()) {
        row.add(field.getName(), converted.get(field.getIndex()).getType());
      }
      sqlValidator.setValidatedNodeType(query, row.build());
    }
    return root;
  }

  /** Calcite would count the columns of a semi join's right input among the join's. */
  @Override
  protected Blackboard createBlackboard(
      SqlValidatorScope scope, @Nullable Map<String, RexNode> parameters, boolean top) {
    return new Blackboard(scope, parameters, top) {
      @Override
      public void flatten(
          List<RelNode> rels, int systemFields, int[] start, BiConsumer<RelNode, Integer> offsets) {
        for (RelNode rel : rels) {
          if (rel instanceof LogicalJoin join
              && !join.getJoinType().projectsRight()
              && !leaves.containsKey(join)) {
            flatten(List.of(join.getLeft()), systemFields, start, offsets);
          } else {
            super.flatten(List.of(rel), systemFields, start, offsets);
          }
        }
      }
    };
  }

  private RelNode convertSubquery(SqlNode query, boolean keepOrder) {
    return (keepOrder
            ? convertQuery(query, false, true)
            : convertQueryRecursive(query, false, null))
        .project();
  }

  @Override
  protected void convertSelectImpl(Blackboard bb, Blackboard measures, SqlSelect select) {
    List<RelHint> forRoot = hints.inBlock(select, () -> convertBlock(bb, measures, select));
    if (!forRoot.isEmpty()) {
      bb.setRoot(((Hintable) bb.root()).attachHints(forRoot), true);
    }
  }

  private void convertBlock(Blackboard bb, Blackboard measures, SqlSelect select) {
    if (blocks == null || !blocks.serves(select)) {
      HiddenInList.hide(select.getSelectList(), false);
      HiddenInList.hide(select.getWhere(), true);
      HiddenInList.hide(select.getOrderList(), false);
      HiddenInList.hide(select.getQualify(), false);
      super.convertSelectImpl(bb, measures, select);
      return;
    }
    convertFrom(bb, select.getFrom());
    if (select.getWhere() != null) {
      RexNode where = bb.convertExpression(select.getWhere());
      bb.setRoot(blocks.filter(bb.root(), where), false);
    }
    List<SqlNode> otherKeys = new ArrayList<>();
    List<RelFieldCollation> order = new ArrayList<>();
    gatherOrderExprs(bb, select, select.getOrderList(), otherKeys, order);
    if (sqlValidator.isAggregate(select)) {
      convertAgg(bb, select, otherKeys, List.of());
    } else {
      List<RexNode> items = Each.map(select.getSelectList(), bb::convertExpression);
      bb.setRoot(blocks.project(bb.root(), items, names(select), this::newBuilder), false);
    }
    convertOrder(
        select, bb, RelCollations.of(order), otherKeys, select.getOffset(), select.getFetch());
    bb.setRoot(bb.root(), true);
  }

  @Override
  protected @Nullable RexNode convertExtendedExpression(SqlNode node, Blackboard bb) {
    cancelCheck.run();
    expansions.add(1, node);
    RexNode column = aggregation == null ? null : aggregation.column(node);
    if (column == null && node instanceof BoundColumn bound && bb.root != null && !isGrouped(bb)) {
      column = bound.in(bb.root, bb.scope);
    }
    if (column != null) {
      return column;
    }
    if (node instanceof SqlIdentifier id) {
      return correlations.isNested() ? outerColumn(id, bb) : null;
    }
    if (node instanceof SqlLiteral literal) {
      return TimeExpressions.literal(literal, rexBuilder);
    }
    if (!(node instanceof SqlCall call)) {
      return null;
    }
    RexNode converted = plain == null ? null : plain.convert(call, bb);
    converted = converted == null ? expressions.convert(call, bb, bb.scope) : converted;
    return converted == null ? null : RepeatedOperands.bound(converted, call, rexBuilder);
  }

  /** Whether a query block's own groups have taken the place of the rows of its FROM clause. */
  private boolean isGrouped(Blackboard bb) {
    return groups.contains(bb.root) && !leaves.containsKey(bb.root);
  }

  private @Nullable RexNode outerColumn(SqlIdentifier id, Blackboard bb) {
    if (id.isStar() || sqlValidator.makeNullaryCall(id) != null) {
      return null;
    }
    SqlQualified qualified = bb.scope.fullyQualify(id);
    if (bb.root != null
        && bb.scope instanceof ListScope own
        && own.getChildren().contains(qualified.namespace)) {
      // Grouped columns never get here, and the validator does not look inside subqueries.
      if (isGrouped(bb)) {
        throw sqlValidator.newValidationError(id, Static.RESOURCE.notGroupExpr(id.toString()));
      }
      return null;
    }
    RexNode column =
        qualified.namespace == null
            ? null
            : correlations.outerColumn(qualified.namespace, qualified.identifier);
    return column == null
        ? null
        : expressions.asValidated(column, sqlValidator.deriveType(bb.scope, id));
  }

  @Override
  protected void convertFrom(
      Blackboard bb, @Nullable SqlNode from, @Nullable List<String> fieldNames) {
    convertItem(bb, from, fieldNames);
    if (from != null && bb.root != null) {
      hints.addInput(from, bb.root);
    }
  }

  private void convertItem(
      Blackboard bb, @Nullable SqlNode from, @Nullable List<String> fieldNames) {
    if (from instanceof SqlJoin join && JoinConverter.typeOf(join) != null) {
      cancelCheck.run();
      bb.setRoot(joins.convert(join), false);
      return;
    }
    if (from != null
        && from.getKind() == SqlKind.AS
        && SqlUtil.stripAs(from).getKind() == SqlKind.UNNEST
        && bb.scope != sqlValidator.getJoinScope(from)) {
      // In the query's own scope, the UNNEST's alias would hide an outer table from its argument.
      bb.setRoot(convertInput(from), true);
      return;
    }
    RelNode constants =
        from != null && from.getKind() == SqlKind.VALUES ? constantRows((SqlCall) from) : null;
    if (constants != null) {
      bb.setRoot(constants, true);
      return;
    }
    if (from != null && from.getKind() == SqlKind.TABLE_REF) {
      ((SqlCall) from).<SqlNodeList>operand(1).forEach(hint -> hints.isHostHint((SqlHint) hint));
    }
    if (from instanceof SqlWithItem item) {
      RelNode copy =
          expansions.expand(
              item,
              () -> {
                super.convertFrom(bb, item, fieldNames);
                return bb.root();
              });
      bb.setRoot(withItems.reference(item, copy), true);
      return;
    }
    RelNode table = blocks != null && from instanceof SqlIdentifier name ? blocks.scan(name) : null;
    if (table == null) {
      super.convertFrom(bb, from, fieldNames);
    } else {
      bb.setRoot(table, true);
    }
    if (from instanceof SqlIdentifier) {
      expansions.add(Expansions.NODES_PER_INPUT + bb.root().getRowType().getFieldCount(), from);
    }
    if (from != null && from.getKind() == SqlKind.AS && bb.root instanceof AliasedScan scan) {
      bb.setRoot(AliasedScan.of(scan, ((SqlCall) from).operand(1).toString()), true);
    }
  }

  @Override
  public RelNode convertValues(SqlCall values, @Nullable RelDataType targetRowType) {
    RelNode constants = constantRows(values);
    return constants == null ? super.convertValues(values, targetRowType) : constants;
  }

  private @Nullable RelNode constantRows(SqlCall values) {
    Blackboard bb = createBlackboard(sqlValidator.getEmptyScope(), null, false);
    return ConstantRows.convert(values, sqlValidator.getValidatedNodeType(values), bb, cluster);
  }

  private RelNode convertInput(SqlNode input) {
    Blackboard bb = createBlackboard(sqlValidator.getJoinScope(input), null, false);
    convertFrom(bb, input);
    return bb.root();
  }

  private Blackboard over(SqlValidatorScope scope, RelNode rows) {
    Blackboard bb = createBlackboard(scope, null, false);
    bb.setRoot(rows, false);
    return bb;
  }

  @Override
  public RelNode toRel(RelOptTable table, List<RelHint> tableHints) {
    ViewTable view = table.unwrap(ViewTable.class);
    if (view != null) {
      // The view would convert its scans a second time, without their aliases.
      RelRoot root =
          viewExpander.expandView(
              table.getRowType(), view.getViewSql(), view.getSchemaPath(), view.getViewPath());
      return sqlValidator instanceof DovetailValidator own && own.derivesViewTypes()
          ? root.project()
          : expressions.castColumns(root.project(), table.getRowType());
    }
    RelNode rel = super.toRel(table, tableHints);
    return rel instanceof TableScan scan ? AliasedScan.of(scan, AliasedScan.aliasOf(scan)) : rel;
  }

  @Override
  protected void convertAgg(
      Blackboard bb, SqlSelect select, List<SqlNode> sortKeys, List<SqlNode> extraItems) {
    if (plain == null
        || !sortKeys.isEmpty()
        || !extraItems.isEmpty()
        || !PlainAggregation.serves(select, plain)) {
      HiddenInList.hide(select.getSelectList(), false);
      sortKeys.forEach(key -> HiddenInList.hide(key, false));
      super.convertAgg(bb, select, sortKeys, extraItems);
      return;
    }
    PlainAggregation grouped = new PlainAggregation(select, bb, bb.root(), this::newBuilder);
    aggregation = grouped;
    List<RexNode> items = Each.map(select.getSelectList(), bb::convertExpression);
    aggregation = null;
    bb.setRoot(grouped.project(items, names(select)), false);
  }

  private List<String> names(SqlSelect select) {
    return rowType(select).getFieldNames();
  }

  private RelDataType rowType(SqlNode query) {
    return Objects.requireNonNull(sqlValidator.getNamespace(query)).getRowType();
  }

  private RelBuilder newBuilder() {
    return config
        .getRelBuilderFactory()
        .create(cluster, catalogReader)
        .transform(config.getRelBuilderConfigTransform());
  }

  @Override
  protected RelNode createAggregate(
      Blackboard bb,
      ImmutableBitSet groupSet,
      ImmutableList<ImmutableBitSet> listed,
      List<AggregateCall> calls) {
    ImmutableList<ImmutableBitSet> groupSets =
        listed.size() > 1
                && bb.scope.getNode() instanceof SqlSelect select
                && sqlValidator.getSelectScope(select) instanceof AggregatingSelectScope scope
            ? GroupingSets.of(scope)
            : listed;
    // Calcite's builder asks for metadata, but it alone expands GROUP_ID and repeated sets.
    List<ImmutableBitSet> distinct =
        groupSets.size() == 1
            ? groupSets
            : groupSets.stream().distinct().sorted(ImmutableBitSet.COMPARATOR).toList();
    RelNode aggregate =
        distinct.size() < groupSets.size() || Each.any(calls, DovetailConverter::isGroupId)
            ? super.createAggregate(bb, groupSet, groupSets, calls)
            : LogicalAggregate.create(bb.root(), List.of(), groupSet, distinct, calls);
    groups.add(aggregate);
    return aggregate;
  }

  private static boolean isGroupId(AggregateCall call) {
    return call.getAggregation().getKind() == SqlKind.GROUP_ID;
  }

  @Override
  protected RelNode convertSetOp(SqlCall call) {
    return SetOperationConverter.convert(
        call,
        sqlValidator,
        (operand, rowType) -> expressions.castColumns(convertSubquery(operand, false), rowType),
        this::newBuilder);
  }
}
