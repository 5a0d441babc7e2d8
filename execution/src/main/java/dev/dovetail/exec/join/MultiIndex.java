package dev.dovetail.exec.join;

import dev.dovetail.collect.Each;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.flow.Context;
import java.io.Serializable;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Finds the candidates of an OR, with another {@link JoinIndex} for each branch. */
public final class MultiIndex implements JoinIndex {
  /** An index, and the test that a pair passes its branch and no earlier one. */
  public record Branch(Factory index, JoinSpec.PairTest isFirstPassed) implements Serializable {}

  /** The branches in order. A match counts for the first that it passes, and so only once. */
  public record Branches(List<Branch> all) implements Factory {
    @Override
    public long cost(long rows, long bytes) {
      return all.stream().mapToLong(branch -> branch.index.cost(rows, bytes)).sum();
    }

    @Override
    public JoinIndex build(Context context, JoinTable table, Batch probe, Hits keyHits) {
      return new MultiIndex(
          all, Each.map(all, each -> each.index.build(context, table, probe, keyHits)), table.rows);
    }
  }

  private final List<Branch> branches;
  private final List<JoinIndex> indexes;
  private final Batch build;

  private MultiIndex(List<Branch> branches, List<JoinIndex> indexes, Batch build) {
    this.branches = branches;
    this.indexes = indexes;
    this.build = build;
  }

  @Override
  public Candidates search(Context context, Batch probe, Hits keyHits) {
    List<Candidates> searches =
        Each.map(indexes, index -> index.search(context, probe, keyHits.copy()));
    return new Candidates() {
      private int current;

      @Override
      public @Nullable Hits next(IntPredicate isSettled) {
        for (; current < searches.size(); current++) {
          Hits hits = searches.get(current).next(isSettled);
          if (hits != null) {
            return hits;
          }
        }
        return null;
      }

      @Override
      public void retain(Pairs pairs) {
        searches.get(current).retain(pairs);
        JoinSpec.PairTest test = branches.get(current).isFirstPassed;
        if (pairs.count > 0) {
          pairs.retain(
              test.condition().filter(context.data()).apply(test.inputs(probe, build, pairs)));
        }
      }
    };
  }
}
