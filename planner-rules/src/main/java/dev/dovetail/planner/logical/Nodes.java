package dev.dovetail.planner.logical;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.dovetail.collect.Each;
import dev.dovetail.estimate.Kinds;
import dev.dovetail.planner.hint.Hints;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.logical.LogicalAggregate;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexLocalRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Builds logical nodes exactly as asked. {@link RelBuilder} also simplifies, which is slow and in
 * places unsound.
 *
 * <p>Rewrites change which columns may be NULL: an outer join becomes an inner one, or moves. So
 * each method gives every column reference the type that its input has now.
 */
public final class Nodes {
  private Nodes() {}

  public static int width(RelNode node) {
    return node.getRowType().getFieldCount();
  }

  public static RexInputRef column(RelNode node, int index) {
    return new RexInputRef(index, node.getRowType().getFieldList().get(index).getType());
  }

  /** A reference to each column of a node, in a list that the caller may change. */
  public static List<RexNode> columns(RelNode node) {
    CancelCheck.run(node);
    List<RexNode> columns = new ArrayList<>();
    for (RelDataTypeField field : node.getRowType().getFieldList()) {
      columns.add(new RexInputRef(columns.size(), field.getType()));
    }
    return columns;
  }

  /** The expressions of a projection, filter or join; none for any other node. */
  public static List<RexNode> expressions(RelNode node) {
    if (node instanceof Project project) {
      return project.getProjects();
    } else if (node instanceof Filter filter) {
      return List.of(filter.getCondition());
    }
    return node instanceof Join join ? List.of(join.getCondition()) : List.of();
  }

  /** Whether a node is a sort that drops rows. */
  public static boolean isLimit(RelNode node) {
    return node instanceof Sort sort && (sort.fetch != null || sort.offset != null);
  }

  /** Filters a node, adding to its condition if it is a filter itself. */
  public static RelNode filter(RelNode input, List<RexNode> conjuncts) {
    if (conjuncts.isEmpty()) {
      return input;
    }
    RexBuilder rex = input.getCluster().getRexBuilder();
    RelNode below = input;
    List<RexNode> all = new ArrayList<>();
    if (input instanceof Filter filter) {
      below = filter.getInput();
      all.addAll(Expressions.conjuncts(filter.getCondition()));
    }
    all.addAll(conjuncts);
    if (all.size() > 1) {
      Set<RexNode> seen = new HashSet<>();
      all.removeIf(term -> !seen.add(term) && !Expressions.contains(term, Effects::isRandom));
    }
    return new LogicalFilter(
        input.getCluster(),
        traits(input),
        List.of(),
        below,
        retype(input, List.of(Expressions.and(rex, all))).get(0),
        ImmutableSet.of());
  }

  /** Projects a node, unless that would change nothing. Columns keep their names. */
  public static RelNode project(RelNode input, List<RexNode> expressions) {
    if (isIdentity(input, expressions)) {
      return input;
    }
    List<RexNode> typed = retype(input, expressions);
    return project(input, typed, rowType(input, typed));
  }

  private static RelNode project(RelNode input, List<RexNode> expressions, RelDataType rowType) {
    return new LogicalProject(
        input.getCluster(),
        traits(input),
        List.of(),
        input,
        expressions,
        rowType,
        ImmutableSet.of());
  }

  /** A filter and a projection that do the work of a Calc. Either is left out if it does none. */
  public static RelNode expand(Calc calc) {
    RexProgram program = calc.getProgram();
    RexLocalRef condition = program.getCondition();
    return project(
        condition == null
            ? calc.getInput()
            : LogicalFilter.create(calc.getInput(), program.expandLocalRef(condition)),
        program.expandList(program.getProjectList()));
  }

  /** The node that stands for another, with the hints that a host gave that one. */
  public static RelNode withHintsOf(RelNode original, RelNode node) {
    List<RelHint> hints = Hints.ofHost(original);
    if (hints.isEmpty() || node == original) {
      return node;
    } else if (original instanceof Project) {
      return hinted(node, hints);
    }
    // Ordering places the hints of joins.
    return node.getClass() == original.getClass() && !(node instanceof Join)
        ? addHints(node, hints)
        : node;
  }

  /** A projection with some hints: the node itself if it is one, else one that changes nothing. */
  public static RelNode hinted(RelNode node, List<RelHint> hints) {
    return hints.isEmpty()
        ? node
        : addHints(
            node instanceof Project ? node : project(node, columns(node), node.getRowType()),
            hints);
  }

  private static RelNode addHints(RelNode node, List<RelHint> hints) {
    Hintable hintable = (Hintable) node;
    return hintable.withHints(Hints.union(hintable.getHints(), hints));
  }

  /** Visits a node, the subqueries in its expressions, and its inputs. */
  public static void forEachWithSubqueries(RelNode node, Consumer<RelNode> visitor) {
    visitor.accept(node);
    node.accept(
        new RexShuttle() {
          @Override
          public RexNode visitSubQuery(RexSubQuery subquery) {
            forEachWithSubqueries(subquery.rel, visitor);
            return super.visitSubQuery(subquery);
          }
        });
    node.getInputs().forEach(input -> forEachWithSubqueries(input, visitor));
  }

  /** Whether expressions are just the input's columns, in order. */
  public static boolean isIdentity(RelNode input, List<RexNode> expressions) {
    for (int i = 0; i < expressions.size(); i++) {
      if (!(expressions.get(i) instanceof RexInputRef column && column.getIndex() == i)) {
        return false;
      }
    }
    return expressions.size() == width(input);
  }

  /** The row type of some expressions over a node. */
  public static RelDataType rowType(RelNode input, List<RexNode> expressions) {
    List<RelDataTypeField> fields = input.getRowType().getFieldList();
    List<String> names = new ArrayList<>();
    List<RelDataType> types = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (RexNode expression : expressions) {
      String name =
          expression instanceof RexInputRef column
              ? fields.get(column.getIndex()).getName()
              : "$f" + names.size();
      while (!taken.add(name)) {
        name += "_" + names.size();
      }
      names.add(name);
      types.add(expression.getType());
    }
    return input.getCluster().getTypeFactory().createStructType(types, names);
  }

  /** Gives a node exactly this row type, names and nullability included. */
  public static RelNode convert(RelNode input, RelDataType rowType) {
    if (input.getRowType().equals(rowType)) {
      return input;
    }
    RexBuilder rex = input.getCluster().getRexBuilder();
    boolean merge = input instanceof Project;
    List<RexNode> values =
        merge ? new ArrayList<>(((Project) input).getProjects()) : columns(input);
    for (RelDataTypeField field : rowType.getFieldList()) {
      RexNode value = values.get(field.getIndex());
      if (!value.getType().equals(field.getType())) {
        values.set(field.getIndex(), rex.makeAbstractCast(field.getType(), value, false));
      }
    }
    return merge
        ? withHintsOf(input, project(input.getInput(0), values, rowType))
        : project(input, values, rowType);
  }

  public static Join join(
      RelNode left, RelNode right, JoinRelType type, List<RexNode> conjuncts, List<RelHint> hints) {
    return new LogicalJoin(
        left.getCluster(),
        traits(left),
        hints,
        left,
        right,
        condition(left, right, conjuncts),
        ImmutableSet.of(),
        type,
        false,
        ImmutableList.of());
  }

  public static Join markJoin(
      RelNode left, RelNode right, List<RexNode> conjuncts, List<RelHint> hints) {
    return new MarkJoin(traits(left), hints, left, right, condition(left, right, conjuncts));
  }

  public static Join nearestJoin(
      RelNode left, RelNode right, JoinRelType type, List<RexNode> conjuncts, List<RelHint> hints) {
    return new NearestJoin(
        traits(left), hints, left, right, condition(left, right, conjuncts), type);
  }

  /** A join of the same class and type as another, and with its hints. */
  public static Join joinLike(Join join, RelNode left, RelNode right, List<RexNode> conjuncts) {
    if (Kinds.isAsof(join.getJoinType())) {
      return nearestJoin(left, right, join.getJoinType(), conjuncts, join.getHints());
    }
    Join like =
        MarkJoin.is(join)
            ? markJoin(left, right, conjuncts, join.getHints())
            : join(left, right, join.getJoinType(), conjuncts, join.getHints());
    return join instanceof OrderedJoin ordered ? ordered.like(like) : like;
  }

  private static RexNode condition(RelNode left, RelNode right, List<RexNode> conjuncts) {
    RexBuilder rex = left.getCluster().getRexBuilder();
    return Expressions.and(rex, retype(rex, left, right, conjuncts));
  }

  /** Aggregates a node, inferring each call's type again. */
  public static Aggregate aggregate(
      RelNode input, ImmutableBitSet keys, List<ImmutableBitSet> sets, List<AggregateCall> calls) {
    // Calcite wants a FILTER that cannot be NULL, and a rewrite may have lost the proof.
    List<RexNode> columns = Each.any(calls, AggregateCall::hasFilter) ? columns(input) : List.of();
    int[] filters = new int[calls.size()];
    for (int i = 0; i < filters.length; i++) {
      filters[i] = calls.get(i).filterArg;
      if (filters[i] >= 0 && columns.get(filters[i]).getType().isNullable()) {
        RexBuilder rex = input.getCluster().getRexBuilder();
        columns.add(
            Expressions.predicate(
                rex, SqlStdOperatorTable.IS_TRUE, List.of(columns.get(filters[i]))));
        filters[i] = columns.size() - 1;
      }
    }
    RelNode rows = columns.isEmpty() ? input : project(input, columns);
    // Whether an empty grouping set makes a result nullable depends on Calcite's version.
    Aggregate groups =
        new LogicalAggregate(
            input.getCluster(), traits(input), List.of(), rows, keys, sets, List.of());
    List<AggregateCall> typed = new ArrayList<>();
    for (AggregateCall untyped : calls) {
      AggregateCall call = untyped.withFilter(filters[typed.size()]);
      typed.add(withType(call, call.getAggregation().inferReturnType(call.createBinding(groups))));
    }
    return groups.copy(groups.getTraitSet(), rows, keys, sets, typed);
  }

  private static AggregateCall withType(AggregateCall call, RelDataType type) {
    return type.equals(call.getType())
        ? call
        : AggregateCall.create(
            call.getAggregation(),
            call.isDistinct(),
            call.isApproximate(),
            call.ignoreNulls(),
            call.rexList,
            call.getArgList(),
            call.filterArg,
            call.distinctKeys,
            call.collation,
            type,
            call.name);
  }

  /** COUNT of a node's rows, or of those in which some columns are not NULL. */
  public static AggregateCall count(RelNode input, Integer... columns) {
    RelDataType type = input.getCluster().getTypeFactory().createSqlType(SqlTypeName.BIGINT);
    return call(SqlStdOperatorTable.COUNT, List.of(columns), type);
  }

  /** A call of an aggregate function on all rows, in any order. */
  public static AggregateCall call(
      SqlAggFunction function, List<Integer> arguments, RelDataType type) {
    return call(function, arguments, false, type);
  }

  /** The same, perhaps with IGNORE NULLS. */
  public static AggregateCall call(
      SqlAggFunction function, List<Integer> arguments, boolean ignoreNulls, RelDataType type) {
    return AggregateCall.create(
        function,
        false,
        false,
        ignoreNulls,
        List.of(),
        arguments,
        -1,
        null,
        RelCollations.EMPTY,
        type,
        null);
  }

  /** The node's rows without duplicates. */
  public static Aggregate distinct(RelNode input) {
    ImmutableBitSet all = ImmutableBitSet.range(width(input));
    return aggregate(input, all, List.of(all), List.of());
  }

  public static RelNode unionAll(List<RelNode> inputs) {
    return new LogicalUnion(inputs.get(0).getCluster(), traits(inputs.get(0)), inputs, true);
  }

  /** The same node over inputs that have the same columns, nullability apart. */
  public static RelNode withInputs(RelNode node, List<RelNode> inputs) {
    CancelCheck.run(node);
    return inputs.equals(node.getInputs()) ? node : rebuild(node, inputs);
  }

  private static RelNode rebuild(RelNode node, List<RelNode> inputs) {
    RelNode input = inputs.get(0);
    if (node instanceof Project project) {
      return withHintsOf(node, project(input, project.getProjects()));
    } else if (node instanceof Filter filter) {
      return filter(input, List.of(filter.getCondition()));
    } else if (node instanceof Join join) {
      return joinLike(join, input, inputs.get(1), Expressions.conjuncts(join.getCondition()));
    } else if (node instanceof Aggregate group) {
      List<ImmutableBitSet> sets = group.getGroupSets();
      List<AggregateCall> calls = group.getAggCallList();
      return withHintsOf(
          node,
          group instanceof LogicalAggregate && hasTypesOf(input, group.getInput())
              ? new LogicalAggregate(
                  input.getCluster(),
                  traits(input),
                  List.of(),
                  input,
                  group.getGroupSet(),
                  sets,
                  calls)
              : aggregate(input, group.getGroupSet(), sets, calls));
    }
    return node.copy(node.getTraitSet(), inputs);
  }

  private static boolean hasTypesOf(RelNode node, RelNode other) {
    List<RelDataTypeField> fields = node.getRowType().getFieldList();
    List<RelDataTypeField> others = other.getRowType().getFieldList();
    boolean same = fields.size() == others.size();
    for (int i = 0; same && i < fields.size(); i++) {
      same = fields.get(i).getType() == others.get(i).getType();
    }
    return same;
  }

  private static List<RexNode> retype(RelNode input, List<RexNode> expressions) {
    return retype(input.getCluster().getRexBuilder(), input, null, expressions);
  }

  /** Types expressions over the columns of one node and then those of another, if any. */
  private static List<RexNode> retype(
      RexBuilder rex, RelNode left, @Nullable RelNode right, List<RexNode> expressions) {
    List<RexNode> typed = new ArrayList<>(expressions);
    for (int i = 0; i < typed.size(); i++) {
      if (!isTyped(typed.get(i), left, right)) {
        typed.set(
            i,
            Expressions.substitute(
                rex, typed.get(i), column -> new RexInputRef(column, type(left, right, column))));
      }
    }
    return typed;
  }

  private static RelDataType type(RelNode left, @Nullable RelNode right, int column) {
    List<RelDataTypeField> fields = left.getRowType().getFieldList();
    return (right == null || column < fields.size()
            ? fields.get(column)
            : right.getRowType().getFieldList().get(column - fields.size()))
        .getType();
  }

  /** Whether an expression is plainly right as it is, which most are. */
  private static boolean isTyped(RexNode node, RelNode left, @Nullable RelNode right) {
    if (node.getClass() == RexInputRef.class) {
      return node.getType() == type(left, right, ((RexInputRef) node).getIndex());
    } else if (node.getClass() != RexCall.class) {
      return node instanceof RexLiteral;
    }
    List<RexNode> operands = ((RexCall) node).operands;
    for (int i = 0; i < operands.size(); i++) {
      if (!isTyped(operands.get(i), left, right)) {
        return false;
      }
    }
    return true;
  }

  private static RelTraitSet traits(RelNode node) {
    CancelCheck.run(node);
    return node.getCluster().traitSetOf(Convention.NONE);
  }
}
