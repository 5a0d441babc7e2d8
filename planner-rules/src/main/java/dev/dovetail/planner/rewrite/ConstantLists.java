package dev.dovetail.planner.rewrite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.RangeSet;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.Opaque;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUnknownAs;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Sarg;
import org.jspecify.annotations.Nullable;

/**
 * Turns long lists of constants into joins with VALUES, so that a row costs one lookup.
 *
 * <p>{@code (a, b) IN ((1, 2), (3, 4), ...)} arrives as an OR of ANDs of equalities, NOT IN as an
 * AND of ORs of inequalities, and a list of one exact column as a SEARCH. As a conjunct it becomes
 * a semi or an anti join, and anywhere else a mark join. This comes after push-down, so that a
 * database is sent the list as it was written.
 */
public final class ConstantLists {
  /** Fewer rows are compared one by one faster than they are joined. */
  private static final int MIN_ROWS = 32;

  /** A SEARCH is one lookup already, but is slow to estimate and compile with this many values. */
  private static final int MIN_SEARCHED_VALUES = 2000;

  /** The test whether some keys equal one of some rows, or if it is negated none of them. */
  private record ConstantList(List<RexNode> keys, RelNode values, boolean isNegated) {
    boolean cannotFail() {
      return Each.all(keys, Effects::cannotFail);
    }
  }

  /** The terms of an AND or an OR. */
  private record Terms(List<RexNode> others, List<ConstantList> lists) {}

  private final RelOptCluster cluster;
  private final RexBuilder rex;

  /** For the argument of each SEARCH, which push-down may have copied to several inputs. */
  private final IdentityHashMap<RexNode, RelNode> searchedValues = new IdentityHashMap<>();

  private ConstantLists(RelOptCluster cluster) {
    this.cluster = cluster;
    this.rex = cluster.getRexBuilder();
  }

  /** Returns a plan with the same columns. Its expressions should be normalized. */
  public static RelNode toJoins(RelNode plan) {
    return hasLong(plan) ? new ConstantLists(plan.getCluster()).visit(plan) : plan;
  }

  private RelNode visit(RelNode plan) {
    RelNode node = Opaque.mapInputs(plan, this::visit);
    if (Each.none(Nodes.expressions(node), ConstantLists::hasLong)) {
      return node;
    } else if (node instanceof Project project && !project.containsOver()) {
      Joins lists = new Joins(project.getInput());
      List<RexNode> values = Each.map(project.getProjects(), lists::withMarks);
      return Nodes.withHintsOf(node, Nodes.project(lists.rows, values));
    } else if (node instanceof Filter filter) {
      return filter(node, filter.getInput(), Expressions.conjuncts(filter.getCondition()));
    } else if (node instanceof Join join
        && !Opaque.is(join)
        && join.getJoinType() == JoinRelType.INNER
        && Effects.cannotFail(join.getCondition())) {
      List<RexNode> above = Expressions.conjuncts(join.getCondition());
      List<RexNode> kept = new ArrayList<>(gather(true, above).others);
      kept.removeIf(ConstantLists::hasLong);
      above.removeAll(kept);
      return filter(node, Nodes.joinLike(join, join.getLeft(), join.getRight(), kept), above);
    }
    return node;
  }

  private static boolean hasLong(RelNode node) {
    return Each.any(Nodes.expressions(node), ConstantLists::hasLong)
        || Each.any(node.getInputs(), ConstantLists::hasLong);
  }

  private static boolean hasLong(RexNode node) {
    return Expressions.contains(node, ConstantLists::isLong);
  }

  private static boolean isLong(RexCall call) {
    return call.isA(SqlKind.SEARCH)
        ? searched(call) != null
        : (call.isA(SqlKind.AND) || call.isA(SqlKind.OR)) && call.operands.size() >= MIN_ROWS;
  }

  /** Returns the original if there is no list to join. */
  private RelNode filter(RelNode original, RelNode input, List<RexNode> conjuncts) {
    Terms terms = gather(true, conjuncts);
    List<ConstantList> required = new ArrayList<>(terms.lists);
    List<RexNode> plain = new ArrayList<>();
    List<RexNode> marked = new ArrayList<>();
    boolean needsGuard = false;
    for (RexNode term : terms.others) {
      ConstantList list = whole(term);
      if (list != null) {
        required.add(list);
      } else if (!Effects.cannotFail(term)) {
        needsGuard = true;
      } else {
        (hasLong(term) ? marked : plain).add(term);
      }
    }
    needsGuard |=
        required.size() + marked.size() > 1 && !Each.all(required, ConstantList::cannotFail);
    RelNode filtered = Nodes.filter(input, plain);
    Joins lists = new Joins(filtered);
    if (needsGuard) {
      List<RexNode> rest = new ArrayList<>(conjuncts);
      rest.removeAll(plain);
      // As one conjunct, no part can be moved below the list that guards it.
      RexNode all = lists.withMarks(Expressions.and(rex, rest));
      marked = List.of(Expressions.predicate(rex, SqlStdOperatorTable.IS_TRUE, List.of(all)));
    } else {
      required.forEach(lists::require);
      marked.replaceAll(lists::withMarks);
    }
    if (lists.rows == filtered) {
      return original;
    }
    RelNode result = Nodes.filter(lists.rows, marked);
    return Nodes.project(result, Nodes.columns(result).subList(0, Nodes.width(input)));
  }

  /** The list that an expression is, if it is nothing else. */
  private @Nullable ConstantList whole(RexNode node) {
    if (node.isA(SqlKind.NOT)) {
      ConstantList list = whole(Expressions.operand(node, 0));
      return list == null ? null : new ConstantList(list.keys, list.values, !list.isNegated);
    } else if (node.isA(SqlKind.OR)) {
      Terms terms = gather(false, Expressions.disjuncts(node));
      return terms.others.isEmpty() && terms.lists.size() == 1 ? terms.lists.get(0) : null;
    }
    RangeSet<?> points = node.isA(SqlKind.SEARCH) ? searched((RexCall) node) : null;
    if (points == null) {
      return null;
    }
    RexLiteral argument = (RexLiteral) Expressions.operand(node, 1);
    return new ConstantList(
        List.of(Expressions.operand(node, 0)),
        searchedValues.computeIfAbsent(argument, unused -> values(points, argument.getType())),
        !requireNonNull(argument.getValueAs(Sarg.class)).isPoints());
  }

  /** The values that a SEARCH keeps or drops, if it is a long list. */
  private static @Nullable RangeSet<?> searched(RexCall search) {
    RexNode argument = search.operands.get(1);
    Sarg<?> sarg = requireNonNull(((RexLiteral) argument).getValueAs(Sarg.class));
    if (sarg.rangeSet.asRanges().size() < MIN_SEARCHED_VALUES
        || sarg.nullAs != RexUnknownAs.UNKNOWN
        || !isKey(search.operands.get(0), argument)) {
      return null;
    }
    return sarg.isPoints()
        ? sarg.rangeSet
        : sarg.isComplementedPoints() ? sarg.rangeSet.complement() : null;
  }

  private Terms gather(boolean isAnd, List<RexNode> terms) {
    Map<List<RexNode>, List<RexNode>> byKeys = new LinkedHashMap<>();
    List<List<RexNode>> keysOfTerms = new ArrayList<>();
    for (RexNode term : terms) {
      List<RexNode> keys = keys(isAnd, term);
      keysOfTerms.add(keys);
      byKeys.computeIfAbsent(keys, unused -> new ArrayList<>()).add(term);
    }
    byKeys
        .entrySet()
        .removeIf(same -> same.getKey().isEmpty() || same.getValue().size() < MIN_ROWS);
    List<ConstantList> lists = new ArrayList<>();
    byKeys.forEach(
        (keys, same) ->
            lists.add(
                new ConstantList(
                    keys, values(Each.map(same, term -> constants(isAnd, term))), isAnd)));
    return new Terms(
        IntStream.range(0, terms.size())
            .filter(i -> !byKeys.containsKey(keysOfTerms.get(i)))
            .mapToObj(terms::get)
            .toList(),
        lists);
  }

  private static List<RexNode> comparisons(boolean isAnd, RexNode term) {
    return isAnd ? Expressions.disjuncts(term) : Expressions.conjuncts(term);
  }

  /** What a term compares with a row of constants; nothing if it is of another form. */
  private static List<RexNode> keys(boolean isAnd, RexNode term) {
    List<RexNode> keys = new ArrayList<>();
    for (RexNode comparison : comparisons(isAnd, term)) {
      if (!(comparison.isA(isAnd ? SqlKind.NOT_EQUALS : SqlKind.EQUALS)
          && Expressions.operand(comparison, 1) instanceof RexLiteral constant
          && isKey(Expressions.operand(comparison, 0), constant))) {
        return List.of();
      }
      keys.add(Expressions.operand(comparison, 0));
    }
    return keys;
  }

  private static ImmutableList<RexLiteral> constants(boolean isAnd, RexNode term) {
    ImmutableList.Builder<RexLiteral> row = ImmutableList.builder();
    comparisons(isAnd, term).forEach(each -> row.add((RexLiteral) Expressions.operand(each, 1)));
    return row.build();
  }

  private static boolean isKey(RexNode value, RexNode constant) {
    return SqlTypeUtil.isAtomic(value.getType())
        && Expressions.heldAlike(value.getType(), constant.getType())
        && Expressions.isMovable(value);
  }

  private RelNode values(RangeSet<?> points, RelDataType type) {
    return values(
        Each.map(
            Each.map(
                points.asRanges(),
                point -> (RexLiteral) rex.makeLiteral(point.lowerEndpoint(), type, false)),
            ImmutableList::of));
  }

  private RelNode values(List<ImmutableList<RexLiteral>> rows) {
    RelDataTypeFactory types = cluster.getTypeFactory();
    RelDataTypeFactory.Builder rowType = types.builder();
    for (int column = 0; column < rows.get(0).size(); column++) {
      int index = column;
      List<RelDataType> used =
          rows.stream().map(row -> row.get(index).getType()).distinct().toList();
      rowType.add("item" + (column + 1), requireNonNull(types.leastRestrictive(used)));
    }
    return LogicalValues.create(cluster, rowType.build(), ImmutableList.copyOf(rows));
  }

  /** Joins lists to one node's input. Each mark join appends a column. */
  private final class Joins {
    private RelNode rows;

    Joins(RelNode input) {
      this.rows = input;
    }

    void require(ConstantList list) {
      List<RexNode> conjuncts = equalities(list);
      if (list.isNegated) {
        conjuncts.replaceAll(
            equality ->
                equality.getType().isNullable()
                    ? Expressions.predicate(
                        rex, SqlStdOperatorTable.IS_NOT_FALSE, List.of(equality))
                    : equality);
      }
      JoinRelType type = list.isNegated ? JoinRelType.ANTI : JoinRelType.SEMI;
      rows = Nodes.join(rows, list.values, type, conjuncts, List.of());
    }

    /** A join computes its keys for all rows, so a list whose key can fail stays. */
    RexNode withMarks(RexNode expression) {
      return expression.accept(
          new RexShuttle() {
            @Override
            public RexNode visitCall(RexCall call) {
              if (!isLong(call)) {
                return super.visitCall(call);
              } else if (call.isA(SqlKind.SEARCH)) {
                ConstantList list = requireNonNull(whole(call));
                return list.cannotFail() ? mark(list) : call;
              }
              Terms terms = gather(call.isA(SqlKind.AND), call.operands);
              if (!Each.all(terms.lists, ConstantList::cannotFail)) {
                return call;
              }
              // The marks go first, since a list may guard the other terms.
              List<RexNode> operands = new ArrayList<>();
              terms.lists.forEach(list -> operands.add(mark(list)));
              operands.addAll(visitList(terms.others));
              return call.isA(SqlKind.AND)
                  ? Expressions.and(rex, operands)
                  : Expressions.or(rex, operands);
            }
          });
    }

    private RexNode mark(ConstantList list) {
      rows = Nodes.markJoin(rows, list.values, equalities(list), List.of());
      RexNode mark = Nodes.column(rows, Nodes.width(rows) - 1);
      return list.isNegated
          ? Expressions.predicate(rex, SqlStdOperatorTable.NOT, List.of(mark))
          : mark;
    }

    private List<RexNode> equalities(ConstantList list) {
      List<RexNode> equalities = new ArrayList<>();
      for (RexNode key : list.keys) {
        RexNode column =
            Expressions.shift(Nodes.column(list.values, equalities.size()), Nodes.width(rows));
        equalities.add(
            Expressions.predicate(rex, SqlStdOperatorTable.EQUALS, List.of(key, column)));
      }
      return equalities;
    }
  }
}
