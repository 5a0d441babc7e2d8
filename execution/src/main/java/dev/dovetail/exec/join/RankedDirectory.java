package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.filter.SharedBits;

/**
 * For codes that are scattered over a moderate range, such as the keys of a filtered table: a
 * bitmap of the range, and the entries in the order of its set bits. Rows that miss touch only the
 * bitmap, and probes that come in order read memory in order.
 */
final class RankedDirectory extends RangeDirectory {
  private final long[] words;

  /** How many bits are set before each word. */
  private final int[] ranks;

  RankedDirectory(long low, long span) {
    super(low, 0);
    this.words = new long[(int) (span / Long.SIZE) + 1];
    this.ranks = new int[words.length];
  }

  @Override
  boolean fillUnordered(Tasks tasks, CodedRows[] blocks, int count, boolean firstOnly) {
    SharedBits.fill(tasks, blocks.length, (b, repairs) -> setBits(blocks[b], repairs));
    entries = new int[countBits(tasks)];
    if (!firstOnly && count > entries.length) {
      return false;
    }
    tasks.run(blocks.length, b -> enter(blocks[b]));
    return true;
  }

  @Override
  int[] homes(CodedRows block) {
    long[] codes = block.codes();
    int[] homes = new int[block.size()];
    for (int i = 0; i < homes.length; i++) {
      homes[i] = rank((int) (codes[block.from() + i] - low));
    }
    return homes;
  }

  @Override
  void lookUp(long[] codes, int[] rows, int count, Hits hits) {
    findBits(words, codes, rows, count, hits, 0);
    int[] hitEntries = hits.entries;
    for (int i = 0; i < hits.count; i++) {
      hitEntries[i] = entries[rank(hitEntries[i])];
    }
  }

  @Override
  long byteSize() {
    return (long) Long.BYTES * words.length
        + (long) Integer.BYTES * (ranks.length + entries.length);
  }

  private void setBits(CodedRows block, boolean repairs) {
    long[] codes = block.codes();
    for (int i = block.from(); i < block.to(); i++) {
      int bit = (int) (codes[i] - low);
      SharedBits.or(words, bit >>> 6, 1L << bit, repairs);
    }
  }

  private int countBits(Tasks tasks) {
    int blocks = Math.min(Tasks.blocks(words.length), tasks.shares(words.length));
    int[] before = new int[blocks + 1];
    tasks.inBlocks(
        words.length,
        blocks,
        (b, from, to) -> {
          int total = 0;
          for (int word = from; word < to; word++) {
            ranks[word] = total;
            total += Long.bitCount(words[word]);
          }
          before[b + 1] = total;
        });
    for (int b = 0; b < blocks; b++) {
      before[b + 1] += before[b];
    }
    tasks.inBlocks(
        words.length,
        blocks,
        (b, from, to) -> {
          int offset = before[b];
          for (int word = from; offset > 0 && word < to; word++) {
            ranks[word] += offset;
          }
        });
    return before[blocks];
  }

  private void enter(CodedRows block) {
    long[] codes = block.codes();
    for (int i = block.from(); i < block.to(); i++) {
      entries[rank((int) (codes[i] - low))] = block.row(i) + 1;
    }
  }

  private int rank(int bit) {
    return ranks[bit >>> 6] + Long.bitCount(words[bit >>> 6] & ((1L << bit) - 1));
  }
}
