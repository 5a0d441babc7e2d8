package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.filter.BloomFilter;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * For any codes: a hash table with linear probing, at most half full.
 *
 * <pre>
 * segment: | code | entry | code | entry | ...
 * </pre>
 *
 * <p>Clearing a new array takes one thread, so a very large table has several segments.
 *
 * <p>Beyond the cache, memory is what costs. So the slots of a block of codes are read ahead
 * together, which lets their misses overlap, and once most probes find nothing, they first meet a
 * Bloom filter a sixteenth of the size.
 */
final class HashedDirectory extends Directory {
  /** A small table is kept emptier, which spares steps. */
  private static final int MAX_SPARE_SLOTS = 1 << 14;

  private static final int BLOCK_ROWS = 256;
  private static final int FETCHED_SLOTS = 3;

  /** With more slots than this, a table has left the cache. */
  private static final int CACHED_SLOTS = 1 << 16;

  /** Exchanges use the plain hash, so all codes of one executor share its high bits. */
  private static final long SALT = 0x2545F4914F6CDD1DL;

  private static final int SEGMENT_BITS = 22;
  private static final int SEGMENT_MASK = (1 << SEGMENT_BITS) - 1;

  private final int slots;
  private final long[][] segments;

  /** The first thread that wants the filter makes it, and the others go on without meanwhile. */
  private final AtomicBoolean bloomIsWanted = new AtomicBoolean();

  private volatile @Nullable BloomFilter bloom;

  /** Only there so that reads ahead are not optimized away. */
  @SuppressWarnings("UnusedVariable")
  private long fetched;

  HashedDirectory(int count) {
    this.slots = 2 * count + (int) Math.min(MAX_SPARE_SLOTS, 6L * count);
    this.segments = new long[((slots - 1) >>> SEGMENT_BITS) + 1][];
  }

  @Override
  boolean fillUnordered(Tasks tasks, CodedRows[] blocks, int count, boolean firstOnly) {
    return false;
  }

  @Override
  int unallocatedSegments() {
    return segments.length;
  }

  @Override
  void allocate(int segment) {
    segments[segment] = new long[2 * Math.min(SEGMENT_MASK + 1, slots - (segment << SEGMENT_BITS))];
  }

  @Override
  int slots() {
    return slots;
  }

  @Override
  int[] homes(CodedRows block) {
    long[] codes = block.codes();
    int[] homes = new int[block.size()];
    for (int i = 0; i < homes.length; i++) {
      homes[i] = home(codes[block.from() + i]);
    }
    return homes;
  }

  @Override
  int[] claim(CodedRows part, int end) {
    long[] codes = part.codes();
    int[] found = homes(part);
    for (int from = 0; from < found.length; from += BLOCK_ROWS) {
      int to = Math.min(found.length, from + BLOCK_ROWS);
      fetch(found, from, to);
      for (int i = from; i < to; i++) {
        found[i] = place(codes[part.from() + i], part.row(part.from() + i), found[i], end);
      }
    }
    return found;
  }

  private int place(long code, int row, int home, int end) {
    for (int slot = home; slot != end; slot++) {
      slot = slot == slots ? 0 : slot;
      long[] cells = segments[slot >>> SEGMENT_BITS];
      int at = cell(slot);
      if (cells[at + 1] == 0) {
        cells[at] = code;
        cells[at + 1] = row + 1L;
        return slot;
      } else if (cells[at] == code) {
        return slot;
      }
    }
    return NO_SLOT;
  }

  @Override
  int entry(int slot) {
    return (int) segments[slot >>> SEGMENT_BITS][cell(slot) + 1];
  }

  @Override
  void setEntry(int slot, int entry) {
    segments[slot >>> SEGMENT_BITS][cell(slot) + 1] = entry;
  }

  @Override
  void lookUp(long[] codes, int[] rows, int count, Hits hits) {
    int[] asked = hits.rows;
    int[] homes = hits.spare;
    BloomFilter filter = hits.mostlyMisses ? bloom() : null;
    int open =
        filter == null
            ? locate(codes, count, asked, homes)
            : screen(filter, codes, count, asked, homes);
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
  private int screen(BloomFilter filter, long[] codes, int count, int[] indexes, int[] homes) {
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
        // A search often goes on into the next cache line.
        long[] cells = segments[homes[i] >>> SEGMENT_BITS];
        int at = cell(homes[i]);
        sum += cells[at] + cells[Math.min(at + 2 * FETCHED_SLOTS, cells.length) - 1];
      }
      fetched = sum;
    }
  }

  /** Overwrites a range of located codes with those of them that are hits. */
  private void search(long[] codes, int[] rows, int from, int to, Hits hits) {
    int[] indexes = hits.rows;
    int[] homes = hits.spare;
    int[] entries = hits.entries;
    int found = hits.count;
    for (int j = from; j < to; j++) {
      int i = indexes[j];
      int segment = homes[j] >>> SEGMENT_BITS;
      long[] cells = segments[segment];
      int at = cell(homes[j]);
      while (cells[at] != codes[i] && cells[at + 1] != 0) {
        at += 2;
        if (at == cells.length) {
          segment = (segment + 1) % segments.length;
          cells = segments[segment];
          at = 0;
        }
      }
      int entry = (int) cells[at + 1];
      indexes[found] = rows[i];
      entries[found] = entry;
      found += (entry | -entry) >>> 31;
    }
    hits.count = found;
  }

  private @Nullable BloomFilter bloom() {
    if (!bloomIsWanted.get() && !bloomIsWanted.getAndSet(true)) {
      bloom = bloomOfCodes();
    }
    return bloom;
  }

  private BloomFilter bloomOfCodes() {
    BloomFilter filter = new BloomFilter((long) BloomFilter.BITS_PER_KEY * slots / 2);
    for (long[] cells : segments) {
      for (int at = 0; at < cells.length; at += 2) {
        if (cells[at + 1] != 0) {
          filter.add(hash(cells[at]), false);
        }
      }
    }
    return filter;
  }

  @Override
  long byteSize() {
    return 2L * Long.BYTES * slots;
  }

  /** Where a slot starts in its segment. */
  private static int cell(int slot) {
    return 2 * (slot & SEGMENT_MASK);
  }

  private int home(long code) {
    return (int) (((hash(code) >>> 32) * slots) >>> 32);
  }

  private static long hash(long code) {
    return Keys.hash(code ^ SALT);
  }
}
