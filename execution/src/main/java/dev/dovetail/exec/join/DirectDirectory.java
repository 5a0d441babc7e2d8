package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.Tasks;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** For codes that fill much of their range: an array with an entry for each. */
final class DirectDirectory extends RangeDirectory {
  /** If each entry is one more than its slot: which slots have one, in place of the array. */
  private final long @Nullable [] used;

  DirectDirectory(long low, long span) {
    super(low, (int) span + 1);
    this.used = null;
  }

  private DirectDirectory(long low, long[] used) {
    super(low, 0);
    this.used = used;
  }

  /** The row of each slot, or any row if it has none. No slot may have several. */
  int[] rowsBySlot() {
    int[] rows = new int[entries.length];
    Arrays.setAll(rows, slot -> Math.max(0, entries[slot] - 1));
    return rows;
  }

  /** The directory of the rows in that order. */
  DirectDirectory inSlotOrder() {
    long[] bits = new long[entries.length / Long.SIZE + 1];
    for (int slot = 0; slot < entries.length; slot++) {
      bits[slot >>> 6] |= (long) (-entries[slot] >>> 31) << slot;
    }
    return new DirectDirectory(low, bits);
  }

  @Override
  boolean fillUnordered(Tasks tasks, CodedRows[] blocks, int count, boolean firstOnly) {
    if (!firstOnly && count > entries.length) {
      return false;
    }
    tasks.run(blocks.length, b -> enter(blocks[b]));
    if (firstOnly) {
      return true;
    }
    int[] counts = new int[Tasks.blocks(entries.length)];
    tasks.inBlocks(entries.length, counts.length, (b, from, to) -> counts[b] = countUsed(from, to));
    return Arrays.stream(counts).sum() == count;
  }

  private void enter(CodedRows block) {
    int[] table = entries;
    long[] codes = block.codes();
    long first = low;
    for (int i = block.from(); i < block.to(); i++) {
      int slot = (int) (codes[i] - first);
      // Reading first keeps threads from fighting over the cache lines of common codes.
      if (table[slot] == 0) {
        table[slot] = block.row(i) + 1;
      }
    }
  }

  private int countUsed(int from, int to) {
    int[] table = entries;
    int count = 0;
    for (int slot = from; slot < to; slot++) {
      count += -table[slot] >>> 31;
    }
    return count;
  }

  @Override
  int[] homes(CodedRows block) {
    long[] codes = block.codes();
    int[] homes = new int[block.size()];
    for (int i = 0; i < homes.length; i++) {
      homes[i] = (int) (codes[block.from() + i] - low);
    }
    return homes;
  }

  @Override
  void lookUp(long[] codes, int[] rows, int count, Hits hits) {
    if (used != null) {
      findBits(used, codes, rows, count, hits, 1);
      return;
    }
    int[] table = entries;
    int[] hitRows = hits.rows;
    int[] hitEntries = hits.entries;
    long first = low;
    long last = table.length - 1L;
    // With no write whose place depends on a read, the reads' cache misses overlap.
    int missed = 0;
    for (int i = 0; i < count; i++) {
      long offset = codes[i] - first;
      int entry = (offset | (last - offset)) < 0 ? 0 : table[(int) offset];
      hitEntries[i] = entry;
      missed |= ~(entry | -entry);
    }
    if (missed >= 0) {
      System.arraycopy(rows, 0, hitRows, 0, count);
      hits.count = count;
      return;
    }
    int found = 0;
    for (int i = 0; i < count; i++) {
      int entry = hitEntries[i];
      hitRows[found] = rows[i];
      hitEntries[found] = entry;
      found += (entry | -entry) >>> 31;
    }
    hits.count = found;
  }

  @Override
  long byteSize() {
    return (long) Integer.BYTES * entries.length;
  }
}
