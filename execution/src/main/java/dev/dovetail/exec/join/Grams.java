package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.batch.TextEntries;
import dev.dovetail.exec.batch.TextVector;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The grams of some LIKE patterns. A <em>gram</em> is up to eight bytes of a pattern's longest
 * literal part. Its <em>shape</em> is its length, and whether it must start the text, end it, or
 * may be anywhere. It is kept as a hash, with the shape's number in some bits that a Bloom filter
 * does not read. Grams that collide only add candidates.
 */
final class Grams {
  private static final int COUNTERS_PER_ROW = 4;

  /** One lookup serves a gram at an end, so it is taken even if this many more patterns have it. */
  private static final int BONUS_OF_AN_END = 4;

  private static final int SHAPE_SHIFT = 24;
  private static final long SHAPE_BITS = 0xFFL << SHAPE_SHIFT;

  /** So many patterns' counters are read together, which lets their cache misses overlap. */
  private static final int BLOCK_ROWS = 256;

  /** Where in a text a gram must be. */
  enum Anchor {
    START,
    END,
    ANYWHERE
  }

  /** An anchor and a length. Its number is its index in {@link #ALL}. */
  record Shape(int number, Anchor anchor, int length) {
    private static final int LENGTHS = Long.BYTES + 1;

    static final List<Shape> ALL =
        IntStream.range(0, Anchor.values().length * LENGTHS)
            .mapToObj(n -> new Shape(n, Anchor.values()[n / LENGTHS], n % LENGTHS))
            .toList();

    static Shape of(Anchor anchor, int length) {
      return ALL.get(anchor.ordinal() * LENGTHS + length);
    }

    /** The gram at an offset of a text. */
    long gram(TextEntries texts, int entry, int offset) {
      long bytes = length == 0 ? 0 : texts.word(entry, offset) >>> (Long.SIZE - Byte.SIZE * length);
      return (Keys.hash(bytes ^ Long.rotateRight(number, Byte.SIZE)) & ~SHAPE_BITS)
          | ((long) number << SHAPE_SHIFT);
    }
  }

  private long[] grams = new long[BLOCK_ROWS];
  private byte[] firstBytes = new byte[BLOCK_ROWS];
  private int count;

  /** Where each pattern's grams end. */
  private final int[] ends;

  private Grams(Batch rows, int from, int to, boolean[] isSpecial) {
    TextVector patterns = (TextVector) rows.column(0);
    ends = new int[to - from];
    for (int i = from; i < to; i++) {
      addLongest(patterns.entries(), patterns.entry(rows.position(i)), isSpecial);
      ends[i - from] = count;
    }
  }

  /**
   * For each row of a column of patterns, that of its grams which the fewest others have.
   *
   * @param starts gets a flag, by shape and byte, for the first byte of each of these
   */
  static long[] rarest(Tasks tasks, Batch rows, String escape, boolean[][] starts) {
    boolean[] isSpecial = new boolean[1 << Byte.SIZE];
    for (byte special : ("%_" + escape).getBytes(StandardCharsets.UTF_8)) {
      isSpecial[special & 0xFF] = true;
    }
    char[] counts = new char[COUNTERS_PER_ROW * rows.size()];
    long[] rarest = new long[rows.size()];
    int blocks = 1 + rows.size() / BLOCK_ROWS;
    tasks.inBlocks(
        rows.size(), blocks, (b, from, to) -> new Grams(rows, from, to, isSpecial).count(counts));
    tasks.inBlocks(
        rows.size(),
        blocks,
        (b, from, to) -> new Grams(rows, from, to, isSpecial).choose(counts, rarest, from, starts));
    return rarest;
  }

  static Shape shapeOf(long gram) {
    return Shape.ALL.get((int) ((gram & SHAPE_BITS) >>> SHAPE_SHIFT));
  }

  /** A pattern without a literal part has the empty gram. A very long one's end is passed over. */
  private void addLongest(TextEntries texts, int entry, boolean[] isSpecial) {
    int first = count;
    int size = texts.byteLength(entry);
    int start = texts.offsets()[entry];
    int longest = 0;
    for (int end = 1, length = 0; end <= size && longest < Long.BYTES; end++) {
      length = isSpecial[texts.bytes()[start + end - 1] & 0xFF] ? 0 : length + 1;
      longest = Math.max(longest, length);
    }
    if (longest == 0) {
      add(Shape.of(Anchor.START, 0).gram(texts, entry, 0), (byte) 0);
      return;
    }
    for (int end = 1, length = 0; end <= size && count - first < Batch.TARGET_ROWS; end++) {
      length = isSpecial[texts.bytes()[start + end - 1] & 0xFF] ? 0 : length + 1;
      if (length >= longest) {
        Anchor anchor = end == longest ? Anchor.START : end == size ? Anchor.END : Anchor.ANYWHERE;
        add(
            Shape.of(anchor, longest).gram(texts, entry, end - longest),
            texts.bytes()[start + end - longest]);
      }
    }
  }

  private void add(long gram, byte first) {
    if (count == grams.length) {
      grams = Arrays.copyOf(grams, 2 * count);
      firstBytes = Arrays.copyOf(firstBytes, 2 * count);
    }
    firstBytes[count] = first;
    grams[count++] = gram;
  }

  /** Threads that race lose a count now and then, which makes a gram look a little rarer. */
  private void count(char[] counts) {
    for (int i = 0; i < count; i++) {
      int counter = counter(grams[i], counts);
      counts[counter] = (char) Math.min(Character.MAX_VALUE, counts[counter] + 1);
    }
  }

  private void choose(char[] counts, long[] rarest, int from, boolean[][] starts) {
    int[] costs = new int[count];
    for (int i = 0; i < count; i++) {
      costs[i] = counts[counter(grams[i], counts)];
    }
    for (int row = 0, i = 0; row < ends.length; row++) {
      int best = i;
      for (int least = Integer.MAX_VALUE; i < ends[row]; i++) {
        int cost = costs[i] - (shapeOf(grams[i]).anchor == Anchor.ANYWHERE ? 0 : BONUS_OF_AN_END);
        if (cost < least) {
          least = cost;
          best = i;
        }
      }
      rarest[from + row] = grams[best];
      boolean[] flags = starts[shapeOf(grams[best]).number];
      // Reading first keeps threads from fighting over the cache lines.
      if (!flags[firstBytes[best] & 0xFF]) {
        flags[firstBytes[best] & 0xFF] = true;
      }
    }
  }

  private static int counter(long gram, char[] counts) {
    return (int) (((gram >>> Integer.SIZE) * counts.length) >>> Integer.SIZE);
  }
}
