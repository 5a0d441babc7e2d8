package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.expr.Expression;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.planner.physical.JoinKey;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the candidates of an OR of equalities, with one {@link KeyIndex} for each branch. A pair
 * that several branches find counts only for the first of them.
 */
public final class MultiHashIndex implements JoinIndex {
  private static final int BYTES_PER_ROW_AND_BRANCH = 56;

  /** An equality between a value of the probe row and one of the build row. */
  public record Equality(Expression probe, Expression build, JoinKey.Nulls nulls)
      implements Serializable {}

  /** The equalities of each branch. Every match passes all those of some branch. */
  public record Branches(List<List<Equality>> all) implements Factory {
    @Override
    public long cost(long rows, long bytes) {
      return bytes + rows * BYTES_PER_ROW_AND_BRANCH * all.size();
    }

    @Override
    public JoinIndex build(Context context, JoinTable table, Batch probe, Hits keyHits) {
      return new MultiHashIndex(context, all, table);
    }
  }

  /** One branch. If the join has keys, their entry in the table's own index is one more column. */
  private record Branch(List<Equality> equalities, Batch values, KeyIndex index) {}

  private final List<Branch> branches = new ArrayList<>();
  private final boolean hasKeys;

  private MultiHashIndex(Context context, List<List<Equality>> all, JoinTable table) {
    this.hasKeys = !table.spec.keys().isEmpty();
    int count = table.rows.size();
    Vector entries = hasKeys ? table.index.entries(context.tasks(count), count) : null;
    for (List<Equality> equalities : all) {
      Batch values =
          values(
              equalities.stream().map(e -> LazyIndex.evaluate(context, e.build, table)),
              table.rows,
              entries);
      List<JoinSpec.Key> keys = new ArrayList<>();
      for (int k = 0; k < values.columnCount(); k++) {
        keys.add(
            new JoinSpec.Key(
                k, k, k < equalities.size() ? equalities.get(k).nulls : JoinKey.Nulls.NEVER_MATCH));
      }
      branches.add(new Branch(equalities, values, new KeyIndex(context, values, keys, false)));
    }
  }

  private static Batch values(Stream<Vector> values, Batch rows, @Nullable Vector entries) {
    return new Batch(
        Stream.concat(values, Stream.ofNullable(entries)).toArray(Vector[]::new),
        rows.selection(),
        rows.size());
  }

  @Override
  public Candidates search(Context context, Batch probe, Hits keyHits) {
    Batch asking = hasKeys ? probe.select(keyHits.rows, keyHits.count) : probe;
    Vector entries = hasKeys ? keyHits.entriesByRow(asking.position(asking.size() - 1) + 1) : null;
    return new BranchSearch(
        branches.stream()
            .map(
                b ->
                    values(
                        b.equalities.stream()
                            .map(e -> LazyIndex.evaluate(context, e.probe, asking)),
                        asking,
                        entries))
            .toList());
  }

  /** Gives the hits of one branch after another. */
  private final class BranchSearch implements Candidates {
    private final List<Batch> probeValues;
    private final Hits hits = new Hits();
    private int current = -1;

    BranchSearch(List<Batch> probeValues) {
      this.probeValues = probeValues;
    }

    @Override
    public @Nullable Hits next(IntPredicate isSettled) {
      if (++current == branches.size()) {
        return null;
      }
      KeyIndex index = branches.get(current).index;
      index.lookUp(probeValues.get(current), hits);
      index.measure(hits);
      return hits;
    }

    @Override
    public void retain(Pairs pairs) {
      branches.get(current).index.retainEqual(probeValues.get(current), pairs);
      for (int earlier = 0; earlier < current; earlier++) {
        int kept = 0;
        for (int i = 0; i < pairs.count; i++) {
          pairs.probe[kept] = pairs.probe[i];
          pairs.build[kept] = pairs.build[i];
          kept += finds(earlier, pairs.probe[i], pairs.build[i]) ? 0 : 1;
        }
        pairs.count = kept;
      }
    }

    private boolean finds(int number, int probeRow, int buildRow) {
      Branch branch = branches.get(number);
      for (int k = 0; k < branch.equalities.size(); k++) {
        Vector value = probeValues.get(number).column(k);
        if ((value.isNull(probeRow) && branch.equalities.get(k).nulls != JoinKey.Nulls.MATCH)
            || !Keys.equal(value, probeRow, branch.values.column(k), buildRow)) {
          return false;
        }
      }
      return true;
    }
  }
}
