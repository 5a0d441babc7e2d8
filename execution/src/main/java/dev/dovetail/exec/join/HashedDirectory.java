package dev.dovetail.exec.join;

import com.google.common.base.Suppliers;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.filter.BloomFilter;
import dev.dovetail.exec.flow.Context;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * For any codes: a hash table with linear probing, at most half full.
 *
 * <pre>
 * table: | code | entry | code | entry | ...
 * </pre>
 *
 * <p>Threads build it together, each filling one range of slots; the few codes that run past the
 * end of a range are placed afterwards. Beyond the cache, memory is what costs. So the slots of a
 * block of codes are read ahead together, which lets their misses overlap, and once most probes
 * find nothing, they first meet a Bloom filter a sixteenth of the size.
 */
final class HashedDirectory extends Directory {
  /** A small table is kept emptier, which spares steps. */
  private static final int MAX_SPARE_SLOTS = 1 << 14;

  private static final int BLOCK_ROWS = 256;

  /** With more slots than this, a table has left the cache. */
  private static final int CACHED_SLOTS = 1 << 16;

  /** Exchanges use the plain hash, so all codes of one executor share its high bits. */
  private static final long SALT = 0x2545F4914F6CDD1DL;

  private final Context context;
  private final int slots;
  private final long[] table;
  private final Supplier<BloomFilter> bloom = Suppliers.memoize(this::bloomOfCodes);

  /** Only there so that reads ahead are not optimized away. */
  @SuppressWarnings("UnusedVariable")
  private long fetched;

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
      fetch(homes, 0, owned);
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
    int[] asked = hits.rows;
    int[] homes = hits.spare;
    int open =
        hits.mostlyMisses ? screen(codes, count, asked, homes) : locate(codes, count, asked, homes);
    for (int from = 0; from < open; from += BLOCK_ROWS) {
      int to = Math.min(open, from + BLOCK_ROWS);
      fetch(homes, from, to);
      search(codes, rows, from, to, hits);
    }
    hits.mostlyMisses = hits.count < count / 2;
  }

  private int locate(long[] codes, int count, int[] indexes, int[] homes) {
    for (int i = 0; i < count; i++) {
      indexes[i] = i;
      homes[i] = home(codes[i]);
    }
    return count;
  }

  /** As {@link #locate}, for only the codes that pass the Bloom filter. */
  private int screen(long[] codes, int count, int[] indexes, int[] homes) {
    BloomFilter filter = bloom.get();
    int passed = 0;
    for (int i = 0; i < count; i++) {
      indexes[passed] = i;
      homes[passed] = home(codes[i]);
      passed += filter.mayHave(hash(codes[i]));
    }
    return passed;
  }

  private void fetch(int[] homes, int from, int to) {
    if (slots > CACHED_SLOTS) {
      long sum = 0;
      for (int i = from; i < to; i++) {
        sum += table[2 * homes[i]];
      }
      fetched = sum;
    }
  }

  /** Overwrites a range of located codes with those of them that are hits. */
  private void search(long[] codes, int[] rows, int from, int to, Hits hits) {
    long[] cells = table;
    int[] indexes = hits.rows;
    int[] homes = hits.spare;
    int[] entries = hits.entries;
    int found = hits.count;
    for (int j = from; j < to; j++) {
      int i = indexes[j];
      int at = 2 * homes[j];
      while (cells[at] != codes[i] && cells[at + 1] != 0) {
        at = at + 2 == cells.length ? 0 : at + 2;
      }
      int entry = (int) cells[at + 1];
      indexes[found] = rows[i];
      entries[found] = entry;
      found += (entry | -entry) >>> 31;
    }
    hits.count = found;
  }

  private BloomFilter bloomOfCodes() {
    BloomFilter filter = new BloomFilter((long) BloomFilter.BITS_PER_KEY * slots / 2);
    for (int at = 0; at < table.length; at += 2) {
      if (table[at + 1] != 0) {
        filter.add(hash(table[at]));
      }
    }
    return filter;
  }

  @Override
  long byteSize() {
    return (long) Long.BYTES * table.length + (long) Integer.BYTES * leaders.length;
  }

  private int home(long code) {
    return (int) (((hash(code) >>> 32) * slots) >>> 32);
  }

  private static long hash(long code) {
    return Keys.hash(code ^ SALT);
  }
}
