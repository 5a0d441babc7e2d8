package dev.dovetail.planner.decide;

import com.google.common.collect.Iterables;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.physical.JoinKey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelDistribution;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Which executor has each row of a node.
 *
 * <p>Calcite's {@link RelDistribution} will not do: it sorts its keys, so that inputs placed by (a,
 * b) and by (d, c) look fit for {@code a = c AND b = d}.
 *
 * @param gathered whether all rows are on the first executor
 * @param replicated whether every executor has all rows
 * @param keys the hashed values in order, each as all the columns that hold it; empty if the rows
 *     are not placed by hash
 * @param hash {@link #EXCHANGE_HASH}, or the hash of a table's buckets, which no exchange computes
 */
public record Placement(
    boolean gathered, boolean replicated, List<ImmutableBitSet> keys, String hash) {
  public static final String EXCHANGE_HASH = "";
  public static final Placement ANYWHERE = new Placement(false, false, List.of(), EXCHANGE_HASH);
  public static final Placement GATHERED = new Placement(true, false, List.of(), EXCHANGE_HASH);
  static final Placement REPLICATED = new Placement(false, true, List.of(), EXCHANGE_HASH);

  public static Placement hashedBy(List<Integer> columns) {
    return hashedBy(columns, EXCHANGE_HASH);
  }

  static Placement hashedBy(List<Integer> columns, String hash) {
    return new Placement(false, false, Each.map(columns, ImmutableBitSet::of), hash);
  }

  /** A host's declared distribution. Calcite's sorted keys are taken for the order of the hash. */
  static Placement of(@Nullable RelDistribution declared) {
    if (declared == null) {
      return ANYWHERE;
    }
    return switch (declared.getType()) {
      case HASH_DISTRIBUTED -> hashedBy(declared.getKeys());
      case BROADCAST_DISTRIBUTED -> REPLICATED;
      default -> ANYWHERE;
    };
  }

  /**
   * For each hashed value, the position in {@code columns} of a column that holds it. Null unless
   * all have one, that is, unless rows that agree in these columns are co-located by hash.
   */
  public int @Nullable [] positionsIn(List<Integer> columns) {
    int[] positions = new int[keys.size()];
    for (int i = 0; i < positions.length; i++) {
      positions[i] = Iterables.indexOf(columns, keys.get(i)::get);
      if (positions[i] < 0) {
        return null;
      }
    }
    return keys.isEmpty() ? null : positions;
  }

  /** Whether each group of an aggregate on these columns is whole on one executor. */
  public boolean keepsGroupsOf(List<Integer> columns) {
    return gathered || positionsIn(columns) != null;
  }

  /** Whether this placement satisfies the other, which may know fewer columns. */
  public boolean satisfies(Placement other) {
    return gathered == other.gathered
        && replicated == other.replicated
        && hash.equals(other.hash)
        && keys.size() == other.keys.size()
        && IntStream.range(0, keys.size()).allMatch(i -> keys.get(i).contains(other.keys.get(i)));
  }

  /** The placement after a projection. */
  public Placement select(List<RexNode> values) {
    if (keys.isEmpty()) {
      return this;
    }
    List<ImmutableBitSet> moved = new ArrayList<>();
    for (ImmutableBitSet key : keys) {
      ImmutableBitSet.Builder holders = ImmutableBitSet.builder();
      for (int i = 0; i < values.size(); i++) {
        if (values.get(i) instanceof RexInputRef column && key.get(column.getIndex())) {
          holders.set(i);
        }
      }
      if (holders.isEmpty()) {
        return ANYWHERE;
      }
      moved.add(holders.build());
    }
    return new Placement(gathered, replicated, moved, hash);
  }

  /**
   * The placement after an inner join, in which each key's build column equals its probe column.
   */
  Placement withEqual(List<JoinKey> joinKeys, int probeWidth) {
    if (keys.isEmpty()) {
      return this;
    }
    List<ImmutableBitSet> grown = new ArrayList<>(keys);
    for (JoinKey key : joinKeys) {
      grown.replaceAll(held -> held.setIf(probeWidth + key.build(), held.get(key.probe())));
    }
    return new Placement(gathered, replicated, grown, hash);
  }
}
