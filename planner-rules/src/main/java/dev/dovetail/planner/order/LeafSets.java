package dev.dovetail.planner.order;

import dev.dovetail.estimate.Estimate;
import dev.dovetail.planner.decide.Placement;
import dev.dovetail.planner.decide.Placements;
import dev.dovetail.planner.hint.JoinHint;
import dev.dovetail.planner.logical.Expressions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.BitSets;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Makes the {@link LeafSet}s of a graph, and knows which columns each must still carry. */
final class LeafSets {
  private final JoinGraph graph;
  private final Edges edges;
  private final Cardinalities cardinalities;
  private final Placements placements;
  private final ImmutableBitSet output;
  private final BitSet unknown = new BitSet();
  private final double[] widths;
  private final int[] classOf;

  /** For each leaf, the columns that no join can drop add up to this many bytes. */
  private final double[] outputWidths;

  /** For each leaf, its columns that a predicate or a join reads. */
  private final int[][] readColumns;

  LeafSets(JoinGraph graph, Edges edges, Cardinalities cardinalities, Placements placements) {
    this.graph = graph;
    this.edges = edges;
    this.cardinalities = cardinalities;
    this.placements = placements;
    output = Expressions.columns(graph.output());
    widths = new double[graph.columns().size()];
    classOf = new int[widths.length];
    outputWidths = new double[graph.leaves().size()];
    readColumns = new int[graph.leaves().size()][];
    for (int i = 0; i < graph.leaves().size(); i++) {
      JoinGraph.Leaf leaf = graph.leaves().get(i);
      Estimate estimate = placements.estimator().estimate(leaf.node());
      unknown.set(i, !estimate.known());
      int end = leaf.end() + (leaf.hasMark() ? 1 : 0);
      BitSet read = new BitSet();
      for (int column = leaf.offset(); column < end; column++) {
        read.set(column, edges.isInClass(column) || !edges.readers[column].isEmpty());
        classOf[column] = edges.classes.classOf(column);
        widths[column] = column == leaf.end() ? 1 : estimate.width(column - leaf.offset());
        outputWidths[i] += output.get(column) ? widths[column] : 0;
      }
      readColumns[i] = BitSets.toArray(read);
    }
  }

  List<LeafSet> singles() {
    List<LeafSet> singles = new ArrayList<>();
    for (int leaf = 0; leaf < graph.leaves().size(); leaf++) {
      singles.add(single(leaf));
    }
    return singles;
  }

  private LeafSet single(int index) {
    JoinGraph.Leaf leaf = graph.leaves().get(index);
    BitSet alone = BitSets.of(index);
    int root = graph.isInner(index) ? -1 : index;
    LeafSet set = of(alone, root, cardinalities.rows(alone, root), leaf.hint());
    int[] placement = Subplan.ANYWHERE;
    String hash = Placement.EXCHANGE_HASH;
    if (placements.decider().executors() > 1) {
      List<Integer> keys =
          IntStream.range(leaf.offset(), leaf.end())
              .filter(column -> set.liveKeys.get(classOf[column]))
              .mapToObj(column -> column - leaf.offset())
              .toList();
      set.replicated = placements.of(leaf.node()).replicated();
      int[] positions = placements.of(leaf.node()).positionsIn(keys);
      if (positions != null) {
        hash = placements.of(leaf.node()).hash();
        placement =
            Arrays.stream(positions).map(i -> classOf[leaf.offset() + keys.get(i)]).toArray();
      }
    }
    set.offer(new Subplan(set, null, 0, 0, placement, hash));
    return set;
  }

  /** The set that results when {@code right} is joined, or attached, to {@code left}. */
  LeafSet union(LeafSet left, LeafSet right) {
    BitSet leaves = (BitSet) left.leaves.clone();
    leaves.or(right.leaves);
    return of(leaves, left.root, cardinalities.rows(leaves, left.root), null);
  }

  private LeafSet of(BitSet leaves, int root, double rows, @Nullable JoinHint hint) {
    BitSet openClasses = new BitSet();
    BitSet liveKeys = new BitSet();
    BitSet carried = new BitSet();
    double width = 0;
    for (int leaf = leaves.nextSetBit(0); leaf >= 0; leaf = leaves.nextSetBit(leaf + 1)) {
      width += outputWidths[leaf];
      for (int column : readColumns[leaf]) {
        width += classify(column, leaves, root, openClasses, liveKeys, carried);
      }
    }
    liveKeys.or(openClasses);
    for (int id = openClasses.nextSetBit(0); id >= 0; id = openClasses.nextSetBit(id + 1)) {
      width += carried.get(id) ? 0 : classWidth(id, leaves);
    }
    return new LeafSet(
        leaves, root, openClasses, liveKeys, rows, rows * width, !leaves.intersects(unknown), hint);
  }

  /** Enters a column's class in the sets that it belongs to, and returns the bytes that it adds. */
  private double classify(
      int column, BitSet leaves, int root, BitSet open, BitSet live, BitSet carried) {
    int id = classOf[column];
    if (!open.get(id) && !contains(leaves, edges.classLeaves[column])) {
      open.set(id);
    }
    boolean read = isReadLater(column, leaves, root);
    if (read) {
      live.set(id);
    }
    if (read || output.get(column)) {
      carried.set(id);
    }
    return read && !output.get(column) ? widths[column] : 0;
  }

  /** The width of the column that stands for a class. Text may differ from member to member. */
  private double classWidth(int id, BitSet leaves) {
    if (!SqlTypeUtil.inCharFamily(graph.columns().get(id).getType())) {
      return widths[id];
    }
    return edges.classes.members(id).asList().stream()
        .filter(column -> leaves.get(graph.leafOfColumn()[column]))
        .mapToDouble(column -> widths[column])
        .min()
        .orElseThrow();
  }

  /** Whether the output, or a predicate or a join that a set has not applied, reads a column. */
  boolean isNeeded(int column, LeafSet set) {
    return output.get(column) || isReadLater(column, set.leaves, set.root);
  }

  private boolean isReadLater(int column, BitSet leaves, int root) {
    return !contains(leaves, edges.readers[column]) || (root >= 0 && edges.filtered.get(column));
  }

  static boolean contains(BitSet leaves, ImmutableBitSet wanted) {
    for (int i = wanted.nextSetBit(0); i >= 0; i = wanted.nextSetBit(i + 1)) {
      if (!leaves.get(i)) {
        return false;
      }
    }
    return true;
  }
}
