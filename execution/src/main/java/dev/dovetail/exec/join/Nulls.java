package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.spill.Buckets;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.apache.calcite.util.ImmutableBitSet;

/** Selects rows by whether some of their columns are NULL. */
final class Nulls {
  private Nulls() {}

  /** The rows in which none of the columns is NULL. */
  static Batch absent(Batch batch, int[] columns) {
    Batch rest = batch;
    for (int column : columns) {
      Vector vector = batch.column(column);
      if (vector.nulls() != null) {
        int[] kept = new int[rest.size()];
        int count = Selections.notNull(vector, rest.selection(), rest.size(), kept);
        rest = count == rest.size() ? rest : rest.select(kept, count);
      }
    }
    return rest;
  }

  /** The rows that have each pattern of NULLs, which names indexes into {@code columns}. */
  static Map<ImmutableBitSet, Batch> byPattern(Batch batch, int[] columns) {
    Map<ImmutableBitSet, Batch> groups = new TreeMap<>();
    if (batch.size() > 0) {
      groups.put(ImmutableBitSet.of(), batch);
    }
    for (int i = 0; i < columns.length; i++) {
      Vector vector = batch.column(columns[i]);
      if (vector.nulls() == null) {
        continue;
      }
      Map<ImmutableBitSet, Batch> finer = new TreeMap<>();
      for (Map.Entry<ImmutableBitSet, Batch> group : groups.entrySet()) {
        Batch rows = group.getValue();
        int[] isNull = new int[rows.size()];
        Arrays.setAll(isNull, row -> vector.isNull(rows.position(row)) ? 1 : 0);
        Buckets halves = Buckets.of(rows.selection(), rows.size(), isNull, 2);
        for (int half = 0; half < 2; half++) {
          if (halves.size(half) > 0) {
            finer.put(
                group.getKey().setIf(i, half == 1),
                rows.select(halves.rows(half), halves.size(half)));
          }
        }
      }
      groups = finer;
    }
    return groups;
  }
}
