package dev.dovetail.planner.order;

import static java.util.Objects.requireNonNull;

import dev.dovetail.planner.hint.Hints;
import dev.dovetail.planner.hint.JoinHint;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.physical.JoinKind;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * The inputs of adjacent joins, and what ties them together, freed from the written order.
 *
 * <p>The inputs are <em>leaves</em>, numbered as written. Their columns are numbered in one
 * sequence, to which all expressions here refer. An <em>inner</em> leaf is tied to the others by
 * predicates alone. An <em>attached</em> leaf is the padded side of an outer join, or the subquery
 * of a semi, anti or mark join.
 *
 * <p>A set of leaves is <em>grounded</em> if it has an inner leaf. Three rules give the legal
 * orders:
 *
 * <ol>
 *   <li>Any two grounded sets can have an inner join. A predicate is tested in the first grounded
 *       set that has its leaves, which is after the padding of any of them.
 *   <li>An attached leaf can be joined, by its own join, to any grounded set that has the leaves
 *       that this join reads. Such a join handles each row of its preserved side alone, so it
 *       commutes with inner joins and with its like.
 *   <li>{@code (a LEFT JOIN b) LEFT JOIN c} can be {@code a LEFT JOIN (b LEFT JOIN c)} if the
 *       second condition does not read {@code a}, and fails when {@code b} is padded. The set {b,
 *       c} then <em>floats</em>, with root {@code b}, and attaches as {@code b} would.
 * </ol>
 *
 * <p>So in {@code a LEFT JOIN (b JOIN c)}, the inner join is one attached leaf, and is ordered by
 * itself; joining {@code c} after the padding would drop rows of {@code a}. These are the
 * reorderings of Moerkotte, Fender and Eich (2013), "On the correct and complete enumeration of the
 * core search space", but for full joins, which here stay where they are.
 *
 * @param attached the attached leaves, each after those that it requires
 * @param predicates the conjuncts of inner joins, and of filters between the joins
 * @param output the expressions that the whole must produce
 * @param columns every column, by number
 * @param leafOfColumn the leaf of each column
 * @param joinHints the hints of a host on the joins as written
 * @param outputHints those on the projections between them
 */
record JoinGraph(
    List<Leaf> leaves,
    List<Integer> attached,
    List<RexNode> predicates,
    List<RexNode> output,
    List<RexInputRef> columns,
    int[] leafOfColumn,
    List<HostHints> joinHints,
    List<RelHint> outputHints) {

  /**
   * One input.
   *
   * @param offset the number of its first column; a mark follows its last
   * @param hint makes it the build side of its first join
   */
  record Leaf(RelNode node, int offset, @Nullable JoinHint hint, @Nullable Attachment attachment) {
    boolean hasMark() {
      return attachment != null && attachment.type == JoinKind.LEFT_MARK;
    }

    /** The number after that of its node's last column. */
    int end() {
      return offset + Nodes.width(node);
    }
  }

  /**
   * The join of an attached leaf, with that leaf on the right.
   *
   * @param requires the leaves that must be on the left: never none
   * @param regroups whether it is a left join that fails when one of those is padded
   * @param writtenLeft whether the query has the leaf on the left, in a right join
   */
  record Attachment(
      JoinKind type,
      List<RexNode> conjuncts,
      ImmutableBitSet requires,
      boolean regroups,
      boolean writtenLeft) {}

  /** The logical join that a kind is planned from. */
  static Join join(
      JoinKind kind, RelNode left, RelNode right, List<RexNode> conjuncts, List<RelHint> hints) {
    JoinRelType type =
        switch (kind) {
          case INNER -> JoinRelType.INNER;
          case LEFT_OUTER -> JoinRelType.LEFT;
          case RIGHT_OUTER -> JoinRelType.RIGHT;
          case FULL_OUTER -> JoinRelType.FULL;
          case LEFT_SEMI, RIGHT_SEMI -> JoinRelType.SEMI;
          case LEFT_ANTI, RIGHT_ANTI, NULL_AWARE_LEFT_ANTI, LEFT_MARK -> JoinRelType.ANTI;
        };
    return kind == JoinKind.LEFT_MARK
        ? Nodes.markJoin(left, right, conjuncts, hints)
        : Nodes.join(left, right, type, conjuncts, hints);
  }

  /** The hints of a written join, and the leaves of its inputs. */
  record HostHints(List<RelHint> hints, BitSet left, BitSet right) {}

  /** The host's hints for a new join: those of each written one, some of whose work it does. */
  List<RelHint> hintsBetween(BitSet a, BitSet b) {
    List<RelHint> hints = List.of();
    for (HostHints written : joinHints) {
      if ((written.left.intersects(a) && written.right.intersects(b))
          || (written.left.intersects(b) && written.right.intersects(a))) {
        hints = Hints.union(hints, written.hints);
      }
    }
    return hints;
  }

  Attachment attachment(int leaf) {
    return requireNonNull(leaves.get(leaf).attachment);
  }

  boolean isInner(int leaf) {
    return leaves.get(leaf).attachment == null;
  }

  /** The leaves that must be joined before a predicate is tested. */
  ImmutableBitSet leavesToTest(RexNode predicate) {
    // A full join pads its inner leaf too. It is the only join of its graph.
    if (attached.size() == 1 && attachment(attached.get(0)).type == JoinKind.FULL_OUTER) {
      return ImmutableBitSet.range(leaves.size());
    }
    ImmutableBitSet read = leavesOf(predicate);
    return read.isEmpty()
        ? ImmutableBitSet.of(
            IntStream.range(0, leaves.size()).filter(this::isInner).findFirst().orElseThrow())
        : read;
  }

  ImmutableBitSet leavesOf(RexNode expression) {
    ImmutableBitSet.Builder found = ImmutableBitSet.builder();
    for (int column : Expressions.columns(expression)) {
      found.set(leafOfColumn[column]);
    }
    return found.build();
  }
}
