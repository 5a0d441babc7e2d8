package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.flow.Context;
import java.util.stream.IntStream;

/**
 * For any codes: a hash table with linear probing, at most half full.
 *
 * <pre>
 * table: | code | entry | code | entry | ...
 * </pre>
 *
 * <p>Threads build it together, each filling one range of slots; the few codes that run past the
 * end of a range are placed afterwards. A lookup takes one step for all rows of a batch, without a
 * branch, so that their cache misses overlap, and then another for those that are still open.
 */
final class HashedDirectory extends Directory {
  /** A small table is kept emptier, which spares steps. */
  private static final int MAX_SPARE_SLOTS = 1 << 14;

  private static final int BLOCK_ROWS = 1024;

  /** Exchanges use the plain hash, so all codes of one executor share its high bits. */
  private static final long SALT = 0x2545F4914F6CDD1DL;

  private final Context context;
  private final int slots;
  private final long[] table;

  /** What inserting found, kept only until it is asked for. */
  private int[] leaders = new int[0];

  HashedDirectory(Context context, int count) {
    this.context = context;
    this.slots = 2 * count + (int) Math.min(MAX_SPARE_SLOTS, 6L * count);
    this.table = new long[2 * slots];
  }

  @Override
  boolean insert(long[] codes, int count) {
    leaders = new int[count];
    int ranges = context.threadsFor(count / 4);
    int[][] overflows = new int[ranges][];
    context.subtasks(
        count,
        ranges,
        range -> {
          int from = (int) ((long) slots * range / ranges);
          int to = (int) ((long) slots * (range + 1) / ranges);
          overflows[range] = fill(from, to, codes, count);
        });
    for (int[] overflow : overflows) {
      for (int i : overflow) {
        int leader = place(codes[i], i, home(codes[i]), slots);
        leaders[i] = leader >= 0 ? leader : place(codes[i], i, 0, slots);
      }
    }
    for (int i = 0; i < count; i++) {
      if (leaders[i] != i) {
        return false;
      }
    }
    leaders = new int[0];
    return true;
  }

  @Override
  int[] leaders(long[] codes, int count) {
    int[] found = leaders;
    leaders = new int[0];
    return found;
  }

  /** Inserts the codes whose home is in a range, and returns those that found no slot in it. */
  private int[] fill(int from, int to, long[] codes, int count) {
    IntStream.Builder overflow = IntStream.builder();
    int[] own = new int[Math.min(count, BLOCK_ROWS)];
    int[] homes = new int[own.length];
    for (int start = 0; start < count; start += BLOCK_ROWS) {
      context.check();
      int owned = 0;
      for (int i = start; i < Math.min(count, start + BLOCK_ROWS); i++) {
        int home = home(codes[i]);
        own[owned] = i;
        homes[owned] = home;
        owned += (~(home - from) & (home - to)) >>> 31;
      }
      for (int j = 0; j < owned; j++) {
        int i = own[j];
        leaders[i] = place(codes[i], i, homes[j], to);
        if (leaders[i] < 0) {
          overflow.add(i);
        }
      }
    }
    return overflow.build().toArray();
  }

  /** Returns the first row with the code, or -1 if there is no room for it before {@code to}. */
  private int place(long code, int row, int from, int to) {
    for (int at = 2 * from; at < 2 * to; at += 2) {
      if (table[at + 1] == 0) {
        table[at] = code;
        table[at + 1] = row + 1L;
        return row;
      } else if (table[at] == code) {
        return (int) table[at + 1] - 1;
      }
    }
    return -1;
  }

  @Override
  void relink(int[] entryOfLeader) {
    for (int at = 1; at < table.length; at += 2) {
      table[at] = table[at] == 0 ? 0 : entryOfLeader[(int) table[at] - 1];
    }
  }

  @Override
  void lookUp(long[] codes, int[] rows, int count, Hits hits) {
    long[] cells = table;
    int[] entries = hits.entries;
    int[] open = hits.rows;
    int[] cursors = hits.spare;
    for (int i = 0; i < count; i++) {
      open[i] = i;
      cursors[i] = 2 * home(codes[i]);
    }
    for (int remaining = count; remaining > 0; ) {
      int still = 0;
      for (int j = 0; j < remaining; j++) {
        int i = open[j];
        int at = cursors[j];
        long difference = cells[at] ^ codes[i];
        int entry = (int) cells[at + 1];
        entries[i] = entry;
        open[still] = i;
        cursors[still] = (at + 2) & ((at + 2 - cells.length) >> 31);
        still += (int) ((difference | -difference) >>> 63) & ((entry | -entry) >>> 31);
      }
      remaining = still;
    }
    int found = 0;
    for (int i = 0; i < count; i++) {
      int entry = entries[i];
      open[found] = rows[i];
      entries[found] = entry;
      found += (entry | -entry) >>> 31;
    }
    hits.count = found;
  }

  @Override
  long byteSize() {
    return (long) Long.BYTES * table.length + (long) Integer.BYTES * leaders.length;
  }

  private int home(long code) {
    return (int) (((Keys.hash(code ^ SALT) >>> 32) * slots) >>> 32);
  }
}
