package dev.dovetail.exec.join;

import com.google.common.primitives.Ints;
import dev.dovetail.collect.Each;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.KeyCheck;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.planner.physical.JoinKey;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Finds the build rows that have a probe row's keys.
 *
 * <p>A {@link KeyCoder} makes a code of the keys, and a {@link Directory} gives the code's entry.
 * The rows of a code that has several lie side by side, as in Birler et al., "Simple, efficient,
 * and robust hash tables for join processing", 2024, so that a common key costs its own matches a
 * sequential read and other keys nothing:
 *
 * <pre>
 * entry -3 ---------+
 *                   v
 * runs: | - | ... | 2 | row | row | 3 | row | row | row | ...
 * </pre>
 */
final class KeyIndex {
  private final int[] probeColumns;

  /** The keys in which a NULL finds nothing. */
  private final int[] strictKeys;

  private final Vector[] keys;

  /** For each key that is text and is joined by exact codes, what makes them. */
  private final @Nullable TextCodes[] texts;

  /** The keys with those codes in the place of text, if hits must be verified. */
  private final Vector[] codedKeys;

  private final KeyCoder coder;
  private final Directory directory;
  private final int[] runs;

  /** Whether different keys share a code, so that every pair must be compared. */
  private final boolean mixed;

  /**
   * Indexes the selected rows of {@code build}.
   *
   * @param firstOnly whether one row for each key is enough
   */
  KeyIndex(Context context, Batch build, List<JoinSpec.Key> on, boolean firstOnly) {
    Batch all = build.project(JoinSpec.buildColumns(on));
    probeColumns = JoinSpec.probeColumns(on);
    keys = all.columns();
    strictKeys =
        Ints.toArray(
            Each.filter(
                Util.range(keys.length),
                k -> on.get(k).nulls() != JoinKey.Nulls.MATCH || keys[k].nulls() == null));
    texts = new TextCodes[keys.length];
    Tasks tasks = context.tasks(all.size());
    Arrays.setAll(texts, k -> TextCodes.of(keys[k], tasks));
    Vector[] coded = new Vector[keys.length];
    Arrays.setAll(coded, k -> texts[k] == null ? keys[k] : texts[k].ownCodes(keys[k], tasks));
    coder = new KeyCoder(coded, strictKeys.length < keys.length, tasks);
    codedKeys = coder.isExact() ? new Vector[0] : coded;
    Batch indexed = new Batch(coded, all.selection(), all.size());
    CodedRows[] blocks = new CodedRows[Tasks.blocks(all.size())];
    tasks.inBlocks(
        all.size(), blocks.length, (b, from, to) -> blocks[b] = block(indexed, from, to));
    int count = CodedRows.size(blocks);
    directory = Directory.of(tasks, blocks, count);
    boolean anyRow = firstOnly && coder.isExact();
    runs =
        directory.fillUnordered(tasks, blocks, count, anyRow)
            ? new int[0]
            : PartitionedFill.fill(tasks, directory, blocks, count, anyRow);
    mixed = !coder.isExact() && hasMixedRun(tasks);
  }

  /** An index of exact and unique codes, for the same rows in another order. */
  KeyIndex(KeyIndex index, Directory directory) {
    this.probeColumns = index.probeColumns;
    this.strictKeys = index.strictKeys;
    this.keys = new Vector[0];
    this.texts = index.texts;
    this.codedKeys = index.codedKeys;
    this.coder = index.coder;
    this.directory = directory;
    this.runs = index.runs;
    this.mixed = false;
  }

  /** The directory, if each of its slots stands for one key and has one row at most. */
  @Nullable DirectDirectory uniqueSlots() {
    return coder.isExact() && isUnique() && directory instanceof DirectDirectory direct
        ? direct
        : null;
  }

  /** Whether every entry is a single row. */
  boolean isUnique() {
    return runs.length == 0;
  }

  int[] runs() {
    return runs;
  }

  /** Takes the places {@code from} up to {@code to} of the run whose first is {@code start}. */
  interface RunAction {
    void accept(int start, int from, int to);
  }

  /** Shares out the places of all runs. A long run comes in several parts. */
  static void forEachRun(Tasks tasks, int[] runs, RunAction action) {
    // Only a walk from the beginning finds where runs start, so it notes one for each block.
    int[] starts = new int[tasks.threads() == 1 ? 1 : Tasks.blocks(runs.length)];
    int run = 2;
    for (int b = 0; b < starts.length; b++) {
      long first = (long) runs.length * b / starts.length;
      while (run < first && run + runs[run - 1] <= first) {
        run += runs[run - 1] + 1;
      }
      starts[b] = run;
    }
    tasks.inBlocks(
        runs.length,
        starts.length,
        (b, from, to) -> {
          for (int start = starts[b]; start < to; start += runs[start - 1] + 1) {
            action.accept(start, Math.max(from, start), Math.min(to, start + runs[start - 1]));
          }
        });
  }

  /** The entry of each of so many build rows, if it is indexed. */
  LongVector entries(Tasks tasks, int count) {
    long[] entries = new long[count];
    Arrays.setAll(entries, row -> row + 1);
    forEachRun(
        tasks,
        runs,
        (start, from, to) -> {
          for (int place = from; place < to; place++) {
            entries[runs[place]] = 1L - start;
          }
        });
    return LongVector.of(entries);
  }

  /** Notes how many rows each hit has, and where they are. */
  void measure(Hits hits) {
    int[] entries = hits.entries;
    int[] lengths = hits.lengths;
    for (int i = 0; i < hits.count; i++) {
      lengths[i] = entries[i] > 0 ? 1 : runs[-entries[i]];
    }
    hits.runs = runs;
  }

  int firstRow(int entry) {
    return entry > 0 ? entry - 1 : runs[1 - entry];
  }

  /** Finds the entries of the selected rows of a probe batch. */
  void lookUp(Batch probe, Hits hits) {
    Batch rows = coder.codable(coded(Nulls.absent(probe.project(probeColumns), strictKeys)));
    int count = rows.size();
    hits.clear(count);
    hits.areSingles = isUnique();
    directory.lookUp(
        coder.codes(rows, hits::codeBuffer),
        Selections.orAll(rows.selection(), count),
        count,
        hits);
    if (!coder.isExact() && !mixed) {
      verify(rows.columns(), hits);
    }
  }

  /** Whether the rows of a hit's entry all have the probe row's keys. */
  boolean hitsAreMatches() {
    return !mixed;
  }

  /** Keeps the pairs whose keys are equal, if a hit does not prove that. */
  void retainEqual(Batch probe, Pairs pairs) {
    for (int k = 0; mixed && k < keys.length; k++) {
      pairs.count =
          Keys.retainEqual(
              probe.column(probeColumns[k]), pairs.probe, keys[k], pairs.build, pairs.count);
    }
  }

  long byteSize() {
    long bytes = directory.byteSize() + (long) Integer.BYTES * runs.length;
    for (int k = 0; k < codedKeys.length; k++) {
      bytes += texts[k] == null ? 0 : codedKeys[k].byteSize();
    }
    return bytes;
  }

  private Batch coded(Batch rows) {
    Vector[] columns = rows.columns().clone();
    for (int k = 0; k < columns.length; k++) {
      TextCodes text = texts[k];
      columns[k] = text == null ? columns[k] : text.encode(rows, k);
    }
    return new Batch(columns, rows.selection(), rows.size());
  }

  private void verify(Vector[] probeKeys, Hits hits) {
    for (int i = 0; i < hits.count; i++) {
      hits.spare[i] = firstRow(hits.entries[i]);
    }
    if (KeyCheck.allEqual(probeKeys, hits.rows, codedKeys, hits.spare, hits.count)) {
      return;
    }
    int kept = 0;
    for (int i = 0; i < hits.count; i++) {
      int row = hits.rows[i];
      int entry = hits.entries[i];
      hits.rows[kept] = row;
      hits.entries[kept] = entry;
      kept += Keys.equal(probeKeys, row, codedKeys, hits.spare[i]) ? 1 : 0;
    }
    hits.count = kept;
  }

  private CodedRows block(Batch indexed, int from, int to) {
    if (coder.isIdentity(indexed) && keys[0].nulls() == null) {
      return new CodedRows(((LongVector) indexed.column(0)).values(), null, from, to);
    }
    Batch rows = Nulls.absent(indexed.slice(from, to), strictKeys);
    return new CodedRows(coder.codes(rows, long[]::new), rows.selection(), 0, rows.size());
  }

  private boolean hasMixedRun(Tasks tasks) {
    AtomicBoolean differ = new AtomicBoolean();
    forEachRun(
        tasks,
        runs,
        (start, from, to) -> {
          for (int place = Math.max(from, start + 1); place < to; place++) {
            if (!Keys.equal(keys, runs[start], keys, runs[place])) {
              differ.set(true);
            }
          }
        });
    return differ.get();
  }
}
