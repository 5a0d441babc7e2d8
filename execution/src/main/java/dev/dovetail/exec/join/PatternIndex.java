package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.expr.Expression;
import dev.dovetail.exec.filter.BloomFilter;
import dev.dovetail.exec.filter.SharedBits;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.join.Grams.Anchor;
import dev.dovetail.exec.join.Grams.Shape;
import dev.dovetail.planner.physical.JoinKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the build rows whose LIKE pattern a probe row's text may match.
 *
 * <p>A text that matches holds every literal part of the pattern. So each pattern is filed under
 * one of its {@link Grams}. A text looks up its own grams of the shapes that occur, once they have
 * passed that shape's filters:
 *
 * <pre>
 * '44%'          starts with 44         '44123 error' looks up its first 2 bytes
 * '%err_r%'      has err anywhere       and each of its 9 runs of 3 bytes
 * </pre>
 */
public final class PatternIndex implements JoinIndex {
  private static final int BYTES_PER_ROW = 96;

  /** A text of the probe row and a pattern of the build row. The escape is empty for none. */
  public record Like(Expression text, Expression pattern, String escape) implements Factory {
    @Override
    public long cost(long rows, long bytes) {
      return bytes + rows * BYTES_PER_ROW;
    }

    @Override
    public JoinIndex build(Context context, JoinTable table, Batch probe, Hits keyHits) {
      return new PatternIndex(context, this, table);
    }
  }

  /** A shape that some patterns are filed under, and filters of their grams. */
  private record Used(Shape shape, boolean[] firstBytes, BloomFilter grams) {}

  private final Expression text;
  private final List<Used> shapes = new ArrayList<>();
  private final KeyIndex index;

  private PatternIndex(Context context, Like like, JoinTable table) {
    this.text = like.text;
    TextVector patterns = (TextVector) LazyIndex.evaluate(context, like.pattern, table);
    Batch rows = Nulls.absent(new Batch(new Vector[] {patterns}, table.rows.size()), new int[] {0});
    Tasks tasks = context.tasks(rows.size());
    boolean[][] firstBytes = new boolean[Shape.ALL.size()][1 << Byte.SIZE];
    long[] grams = Grams.rarest(tasks, rows, like.escape, firstBytes);
    long[] codes = table.index.entries(tasks, table.rows.size()).values();
    int[][] counts = new int[Tasks.blocks(grams.length)][Shape.ALL.size()];
    tasks.inBlocks(
        grams.length,
        counts.length,
        (block, from, to) -> {
          for (int i = from; i < to; i++) {
            counts[block][Grams.shapeOf(grams[i]).number()]++;
            codes[rows.position(i)] = code(codes[rows.position(i)], grams[i]);
          }
        });
    BloomFilter[] filters = new BloomFilter[Shape.ALL.size()];
    for (Shape shape : Shape.ALL) {
      long count = Arrays.stream(counts).mapToLong(block -> block[shape.number()]).sum();
      if (count > 0) {
        filters[shape.number()] = new BloomFilter(BloomFilter.BITS_PER_KEY * count);
        shapes.add(new Used(shape, firstBytes[shape.number()], filters[shape.number()]));
      }
    }
    SharedBits.fill(
        tasks,
        counts.length,
        (block, repairs) -> {
          int to = (int) ((block + 1L) * grams.length / counts.length);
          for (int i = (int) ((long) block * grams.length / counts.length); i < to; i++) {
            filters[Grams.shapeOf(grams[i]).number()].add(grams[i], repairs);
          }
        });
    this.index =
        new KeyIndex(
            context,
            new Batch(new Vector[] {LongVector.of(codes)}, rows.selection(), rows.size()),
            List.of(new JoinSpec.Key(0, 0, JoinKey.Nulls.NEVER_MATCH)),
            false);
  }

  /**
   * A gram among the rows that have one entry in the table's index of keys. Rows that differ in
   * that entry never share a code.
   */
  private static long code(long keyEntry, long gram) {
    return keyEntry << Integer.SIZE | gram >>> Integer.SIZE;
  }

  @Override
  public Candidates search(Context context, Batch probe, Hits keyHits) {
    return new GramSearch((TextVector) LazyIndex.evaluate(context, text, probe), keyHits);
  }

  /** Looks up a batch of grams at a time, so that a long text may take several. */
  private final class GramSearch implements Candidates {
    private final TextVector texts;
    private final Hits keyHits;
    private final Hits hits = new Hits();
    private final long[] codes = new long[Batch.TARGET_ROWS];
    private final int[] rows = new int[codes.length];

    // The next gram: a hit, an index into the shapes, and an offset into the hit's text.
    private int hit;
    private int shape;
    private int offset;

    // The last row with a hit, and the entries that it has had, since a text can hold a gram twice.
    private int seenBy = -1;
    private int firstSeen;
    private @Nullable Set<Integer> laterSeen;

    GramSearch(TextVector texts, Hits keyHits) {
      this.texts = texts;
      this.keyHits = keyHits;
    }

    @Override
    public @Nullable Hits next(IntPredicate isSettled) {
      int count = 0;
      while (hit < keyHits.count && count < codes.length) {
        int row = keyHits.rows[hit];
        if (shape == shapes.size() || texts.isNull(row) || isSettled.test(row)) {
          hit++;
          shape = 0;
          offset = 0;
        } else {
          count = addGrams(row, count);
        }
      }
      if (count == 0) {
        return null;
      }
      index.lookUp(new Batch(new Vector[] {new LongVector(codes, null, count)}, count), hits);
      dropRepeats();
      index.measure(hits);
      return hits;
    }

    private int addGrams(int row, int count) {
      Shape current = shapes.get(shape).shape;
      BloomFilter filter = shapes.get(shape).grams;
      int entry = texts.entry(row);
      int lastStart = texts.entries().byteLength(entry) - current.length();
      int last = current.anchor() == Anchor.START ? Math.min(0, lastStart) : lastStart;
      int at = current.anchor() == Anchor.END ? Math.max(0, lastStart) : offset;
      int end = count;
      byte[] bytes = texts.entries().bytes();
      int start = texts.entries().offsets()[entry];
      boolean[] firstBytes = shapes.get(shape).firstBytes;
      for (; at <= last && end < codes.length; at++) {
        if (current.length() > 0 && !firstBytes[bytes[start + at] & 0xFF]) {
          continue;
        }
        long gram = current.gram(texts.entries(), entry, at);
        if (filter.mayHave(gram) != 0) {
          rows[end] = row;
          codes[end++] = code(keyHits.entries[hit], gram);
        }
      }
      offset = at;
      if (offset > last) {
        shape++;
        offset = 0;
      }
      return end;
    }

    /** Turns the hits of grams into hits of their rows. */
    private void dropRepeats() {
      int kept = 0;
      for (int i = 0; i < hits.count; i++) {
        int row = rows[hits.rows[i]];
        hits.rows[kept] = row;
        hits.entries[kept] = hits.entries[i];
        kept += isNew(row, hits.entries[i]) ? 1 : 0;
      }
      hits.count = kept;
      hits.areSingles = false;
    }

    private boolean isNew(int row, int entry) {
      if (row != seenBy) {
        seenBy = row;
        firstSeen = entry;
        laterSeen = null;
        return true;
      }
      laterSeen = laterSeen == null ? new HashSet<>() : laterSeen;
      return entry != firstSeen && laterSeen.add(entry);
    }
  }
}
