package dev.dovetail.planner.rewrite;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.MarkJoin;
import dev.dovetail.planner.logical.NearestJoin;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.NullRejection;
import dev.dovetail.planner.logical.Opaque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexVisitorImpl;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Moves each predicate as far down as it can go, and turns an outer join into an inner one where a
 * predicate above would drop its padded rows.
 *
 * <p>Adjacent inner joins are taken together: their conditions are pooled before anything is
 * inferred from them, so that the written order does not matter. Conjuncts that meet keep the order
 * inner query first, so that a view's filter still guards a division in the query above it.
 */
public final class PredicatePushDown {
  private final RexBuilder rex;

  private PredicatePushDown(RexBuilder rex) {
    this.rex = rex;
  }

  public static RelNode pushDown(RelNode root) {
    return new PredicatePushDown(root.getCluster().getRexBuilder()).push(root, List.of());
  }

  /** Returns a node filtered by {@code above}, all of which are movable. */
  private RelNode push(RelNode node, List<RexNode> above) {
    if (Each.any(above, term -> term instanceof RexLiteral && term.isAlwaysFalse())) {
      return LogicalValues.createEmpty(node.getCluster(), node.getRowType());
    } else if (node instanceof Filter filter) {
      List<RexNode> own = Expressions.conjuncts(filter.getCondition());
      List<RexNode> pinned = take(own, term -> !Expressions.isMovable(term));
      own.addAll(above);
      return Nodes.filter(push(filter.getInput(), own), pinned);
    } else if (node instanceof Project project) {
      return project(project, above);
    } else if (node instanceof Join join && Opaque.isOwnJoin(join)) {
      return join(join, above);
    } else if (node instanceof Aggregate aggregate && !Opaque.is(aggregate)) {
      return aggregate(aggregate, above);
    } else if (node instanceof SetOp || (node instanceof Sort && !Nodes.isLimit(node))) {
      return Opaque.mapInputs(node, input -> push(input, above));
    }
    return Nodes.filter(Opaque.mapInputs(node, input -> push(input, List.of())), above);
  }

  private RelNode project(Project project, List<RexNode> above) {
    List<RexNode> values = project.getProjects();
    List<RexNode> below = new ArrayList<>();
    List<RexNode> stay = new ArrayList<>();
    ImmutableBitSet passable =
        above.isEmpty() ? ImmutableBitSet.of() : sharedPartitionKeys(project);
    for (RexNode conjunct : above) {
      RexNode moved = Expressions.substitute(rex, conjunct, values::get);
      if (Expressions.canInline(conjunct, values::get)
          && Expressions.isMovable(moved)
          && passable.contains(Expressions.columns(moved))
          && mayOvertake(stay, moved)) {
        below.addAll(new Simplifier(project.getCluster()).conjuncts(moved));
      } else {
        stay.add(conjunct);
      }
    }
    return Nodes.filter(
        Nodes.withHintsOf(project, Nodes.project(push(project.getInput(), below), values)), stay);
  }

  /** The input columns on which a filter drops whole partitions of every window. */
  private static ImmutableBitSet sharedPartitionKeys(Project project) {
    List<RexOver> windows = new ArrayList<>();
    for (RexNode value : project.getProjects()) {
      value.accept(
          new RexVisitorImpl<@Nullable Void>(true) {
            @Override
            public @Nullable Void visitOver(RexOver over) {
              windows.add(over);
              return null;
            }
          });
    }
    ImmutableBitSet shared = ImmutableBitSet.range(Nodes.width(project.getInput()));
    for (RexOver over : windows) {
      List<RexNode> keys = new ArrayList<>(over.getWindow().partitionKeys);
      keys.removeIf(key -> !(key instanceof RexInputRef));
      shared = shared.intersect(Expressions.columns(keys));
    }
    return shared;
  }

  private RelNode aggregate(Aggregate aggregate, List<RexNode> above) {
    List<Integer> keys = aggregate.getGroupSet().asList();
    List<RexNode> stay = new ArrayList<>();
    List<RexNode> below = new ArrayList<>();
    for (RexNode conjunct : above) {
      if (readsOnlySharedKeys(aggregate, conjunct) && mayOvertake(stay, conjunct)) {
        below.add(Expressions.renumber(conjunct, keys::get));
      } else {
        stay.add(conjunct);
      }
    }
    return Nodes.filter(Opaque.mapInputs(aggregate, input -> push(input, below)), stay);
  }

  /** A conjunct that can fail stays behind earlier ones, which may be its guard. */
  private static boolean mayOvertake(List<RexNode> earlier, RexNode conjunct) {
    return earlier.isEmpty() || Effects.cannotFail(conjunct);
  }

  private static boolean readsOnlySharedKeys(Aggregate aggregate, RexNode conjunct) {
    ImmutableBitSet used = Expressions.columns(conjunct);
    if (used.isEmpty() || used.length() > aggregate.getGroupCount()) {
      return false;
    }
    for (int column : used) {
      int key = aggregate.getGroupSet().nth(column);
      if (!Each.all(aggregate.getGroupSets(), set -> set.get(key))) {
        return false;
      }
    }
    return true;
  }

  private RelNode join(Join join, List<RexNode> above) {
    JoinRelType type = strengthen(join, above);
    if (type != JoinRelType.INNER) {
      return nonInnerJoin(join, type, above);
    }
    Set<RexNode> pool = new LinkedHashSet<>();
    pool(join, 0, pool);
    pool.addAll(above);
    pool.addAll(
        PredicateInference.throughEqualities(
            rex, List.copyOf(pool), join.getRowType().getFieldList()));
    // ON and WHERE have no order between them, so either may hold the guard.
    List<RexNode> safeFirst = new ArrayList<>(pool);
    safeFirst.addAll(take(safeFirst, term -> !Effects.cannotFail(term)));
    return innerJoin(join, safeFirst);
  }

  /** The join's type once the padded rows that {@code above} would drop are left out. */
  private static JoinRelType strengthen(Join join, List<RexNode> above) {
    JoinRelType type = join.getJoinType();
    int leftWidth = Nodes.width(join.getLeft());
    if (type.generatesNullsOnLeft() && NullRejection.rejects(above, i -> i < leftWidth)) {
      type = type.cancelNullsOnLeft();
    }
    if (type.generatesNullsOnRight()
        && !(join instanceof NearestJoin)
        && NullRejection.rejects(above, i -> i >= leftWidth)) {
      type = type.cancelNullsOnRight();
    }
    return type;
  }

  /** Collects the movable conjuncts of a join and of the inner joins right below it. */
  private static void pool(Join join, int offset, Set<RexNode> pool) {
    if (isInner(join.getLeft())) {
      pool((Join) join.getLeft(), offset, pool);
    }
    if (isInner(join.getRight())) {
      pool((Join) join.getRight(), offset + Nodes.width(join.getLeft()), pool);
    }
    for (RexNode conjunct : Expressions.conjuncts(join.getCondition())) {
      if (Expressions.isMovable(conjunct)) {
        pool.add(Expressions.shift(conjunct, offset));
      }
    }
  }

  private static boolean isInner(RelNode node) {
    return node instanceof Join join && join.getJoinType() == JoinRelType.INNER && !Opaque.is(join);
  }

  /** Hands a pool of conjuncts out over a tree of inner joins. */
  private RelNode innerJoin(Join join, List<RexNode> pool) {
    int leftWidth = Nodes.width(join.getLeft());
    List<RexNode> left = takeFor(pool, ImmutableBitSet.range(leftWidth));
    List<RexNode> right = takeFor(pool, rightColumns(join));
    right.replaceAll(conjunct -> Expressions.shift(conjunct, -leftWidth));
    RelNode joined =
        Nodes.join(
            innerInput(join.getLeft(), left, pool, 0),
            innerInput(join.getRight(), right, pool, leftWidth),
            JoinRelType.INNER,
            pool,
            join.getHints());
    List<RexNode> own = Expressions.conjuncts(join.getCondition());
    return Nodes.filter(joined, take(own, term -> !Expressions.isMovable(term)));
  }

  private RelNode innerInput(RelNode input, List<RexNode> own, List<RexNode> staying, int offset) {
    own.addAll(impliedNotNull(input, staying, offset));
    return isInner(input) ? innerJoin((Join) input, own) : push(input, own);
  }

  /**
   * For an input with an outer join inside, spells out which of its columns the conjuncts of the
   * join above need to be non-NULL. That is how they reach the outer join and make it inner.
   */
  private List<RexNode> impliedNotNull(RelNode input, List<RexNode> conjuncts, int offset) {
    List<RexNode> implied = new ArrayList<>();
    if (conjuncts.isEmpty() || !hasOuterJoin(input)) {
      return implied;
    }
    ImmutableBitSet own = ImmutableBitSet.range(offset, offset + Nodes.width(input));
    for (int column : Expressions.columns(conjuncts).intersect(own)) {
      if (isPadded(input, column - offset) && NullRejection.rejects(conjuncts, i -> i == column)) {
        RexNode value = Nodes.column(input, column - offset);
        implied.add(Expressions.predicate(rex, SqlStdOperatorTable.IS_NOT_NULL, List.of(value)));
      }
    }
    return implied;
  }

  private static boolean hasOuterJoin(RelNode node) {
    if (node instanceof Join join) {
      return join.getJoinType().generatesNullsOnLeft()
          || join.getJoinType().generatesNullsOnRight()
          || hasOuterJoin(join.getLeft())
          || hasOuterJoin(join.getRight());
    }
    return (node instanceof Project || node instanceof Filter) && hasOuterJoin(node.getInput(0));
  }

  private static boolean isPadded(RelNode node, int column) {
    if (node instanceof Join join) {
      int leftWidth = Nodes.width(join.getLeft());
      JoinRelType type = join.getJoinType();
      return column < leftWidth
          ? type.generatesNullsOnLeft() || isPadded(join.getLeft(), column)
          : type.generatesNullsOnRight()
              || (type.projectsRight() && isPadded(join.getRight(), column - leftWidth));
    } else if (node instanceof Project project) {
      return project.getProjects().get(column) instanceof RexInputRef source
          && isPadded(project.getInput(), source.getIndex());
    }
    return node instanceof Filter filter && isPadded(filter.getInput(), column);
  }

  private RelNode nonInnerJoin(Join join, JoinRelType type, List<RexNode> above) {
    int leftWidth = Nodes.width(join.getLeft());
    ImmutableBitSet leftColumns = ImmutableBitSet.range(leftWidth);
    ImmutableBitSet rightColumns = rightColumns(join);
    List<RexNode> stay = new ArrayList<>(above);
    List<RexNode> on = Expressions.conjuncts(join.getCondition());
    List<RexNode> left = new ArrayList<>();
    List<RexNode> right = new ArrayList<>();
    if (type == JoinRelType.RIGHT) {
      right.addAll(takeFor(stay, rightColumns));
      left.addAll(takeFromCondition(join, on, right, leftColumns));
      left.addAll(impliedNotNull(join.getLeft(), on, 0));
    } else if (type != JoinRelType.FULL) {
      left.addAll(takeFor(stay, leftColumns));
      right.addAll(takeFromCondition(join, on, left, rightColumns));
      if (type == JoinRelType.SEMI) {
        left.addAll(takeFor(on, leftColumns));
        left.addAll(impliedNotNull(join.getLeft(), on, 0));
      }
    }
    right.replaceAll(conjunct -> Expressions.shift(conjunct, -leftWidth));
    if (type != JoinRelType.RIGHT && type != JoinRelType.FULL && !MarkJoin.is(join)) {
      right.addAll(impliedNotNull(join.getRight(), on, leftWidth));
    }
    RelNode newLeft = push(join.getLeft(), left);
    RelNode newRight = push(join.getRight(), right);
    return Nodes.filter(
        type == join.getJoinType()
            ? Nodes.joinLike(join, newLeft, newRight, on)
            : Nodes.join(newLeft, newRight, type, on, join.getHints()),
        stay);
  }

  /**
   * Takes from a join's condition what may filter the side whose unmatched rows do not appear, and
   * adds what follows for that side from {@code known}, which holds for the other.
   */
  private List<RexNode> takeFromCondition(
      Join join, List<RexNode> on, List<RexNode> known, ImmutableBitSet side) {
    List<RexNode> certain = new ArrayList<>(on);
    if (MarkJoin.is(join)) {
      // A row for which a bare comparison is UNKNOWN still changes the mark.
      certain.removeIf(term -> term.getType().isNullable());
    }
    List<RexNode> facts = new ArrayList<>(known);
    certain.forEach(term -> facts.add(unwrapIsTrue(term)));
    List<RexNode> taken = takeFor(certain, side);
    on.removeAll(taken);
    taken.replaceAll(PredicatePushDown::unwrapIsTrue);
    List<RelDataTypeField> fields = new ArrayList<>(join.getLeft().getRowType().getFieldList());
    fields.addAll(join.getRight().getRowType().getFieldList());
    taken.addAll(takeFor(PredicateInference.throughEqualities(rex, facts, fields), side));
    return taken;
  }

  private static RexNode unwrapIsTrue(RexNode term) {
    return term.getKind() == SqlKind.IS_TRUE ? Expressions.operand(term, 0) : term;
  }

  private static ImmutableBitSet rightColumns(Join join) {
    int leftWidth = Nodes.width(join.getLeft());
    return ImmutableBitSet.range(leftWidth, leftWidth + Nodes.width(join.getRight()));
  }

  /** Takes the conjuncts that read only some columns, and adds what the others imply for them. */
  private List<RexNode> takeFor(List<RexNode> conjuncts, ImmutableBitSet columns) {
    List<RexNode> taken =
        take(
            conjuncts,
            term -> columns.contains(Expressions.columns(term)) && Expressions.isMovable(term));
    taken.addAll(PredicateInference.fromDisjunctions(rex, conjuncts, columns));
    return taken;
  }

  /** Removes the conjuncts that pass a test, and returns them. */
  private static List<RexNode> take(List<RexNode> conjuncts, Predicate<RexNode> test) {
    List<RexNode> taken = new ArrayList<>();
    List<RexNode> all = List.copyOf(conjuncts);
    conjuncts.clear();
    for (RexNode conjunct : all) {
      (test.test(conjunct) ? taken : conjuncts).add(conjunct);
    }
    return taken;
  }
}
