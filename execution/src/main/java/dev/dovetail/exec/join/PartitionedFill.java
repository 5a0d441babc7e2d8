package dev.dovetail.exec.join;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Tasks;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Fills a {@link Directory}, and lays out the runs of {@link KeyIndex}, on many threads and without
 * locks. The slots are cut into parts that fit a core's cache, and one thread writes each part.
 *
 * <ol>
 *   <li>Each block of rows is sorted by part.
 *   <li>Each part collects its rows from all blocks, finds their slots, and counts the rows of
 *       each. The few codes that probing takes past the end of their part form one more, which goes
 *       last.
 *   <li>Now that each part's place among the runs is known, it writes its own.
 * </ol>
 *
 * <p>Every step keeps the order of the rows, so the runs do not depend on the number of threads.
 */
final class PartitionedFill {
  private static final int ROWS_PER_PART = 1 << 14;

  /** With more, a block would have too few rows of each to be read in sequence. */
  private static final int MAX_PARTS = 1 << 9;

  /** Marks the slot of the first row of a code. */
  private static final int FIRST = Integer.MIN_VALUE;

  private final Directory directory;
  private final boolean firstOnly;

  /** A slot's part is its number without so many low bits. */
  private final int shift;

  private final int parts;

  /** For each part that has duplicates, what its runs are made of. */
  private final @Nullable Duplicates[] duplicates;

  /** A part's rows and their slots, and the length that its runs come to. */
  private record Duplicates(int[] rows, int[] slots, int length) {}

  private PartitionedFill(Directory directory, int count, boolean firstOnly) {
    this.directory = directory;
    this.firstOnly = firstOnly;
    int wanted = Tasks.blocks(count) == 1 ? 1 : Math.min(MAX_PARTS, count / ROWS_PER_PART);
    int last = directory.slots() - 1;
    shift = Integer.SIZE - Integer.numberOfLeadingZeros(last / wanted);
    parts = (last >>> shift) + 1;
    duplicates = new Duplicates[parts + 1];
  }

  /**
   * Enters so many rows, and returns the runs. It empties {@code blocks}.
   *
   * @param firstOnly whether one row for each code is enough
   */
  static int[] fill(
      Tasks tasks, Directory directory, CodedRows[] blocks, int count, boolean firstOnly) {
    if (directory.slots() == 1 && count > 1 && !firstOnly) {
      directory.setEntry(0, -1);
      return oneRun(tasks, blocks, count);
    }
    PartitionedFill fill = new PartitionedFill(directory, count, firstOnly);
    fill.enter(tasks, blocks);
    Arrays.fill(blocks, null);
    return fill.link(tasks);
  }

  /** A join without keys has one slot, which no threads could divide. */
  private static int[] oneRun(Tasks tasks, CodedRows[] blocks, int count) {
    int[] runs = new int[2 + count];
    runs[1] = count;
    int[] starts = new int[blocks.length];
    Arrays.setAll(starts, b -> b == 0 ? 2 : starts[b - 1] + blocks[b - 1].size());
    tasks.run(
        blocks.length,
        b -> {
          for (int i = 0; i < blocks[b].size(); i++) {
            runs[starts[b] + i] = blocks[b].row(blocks[b].from() + i);
          }
        });
    return runs;
  }

  private void enter(Tasks tasks, CodedRows[] blocks) {
    CodedRows[] overflows = new CodedRows[parts];
    int segments = directory.unallocatedSegments();
    if (parts == 1) {
      Tasks.SERIAL.run(segments, directory::allocate);
      enter(0, concatenate(blocks), Directory.NO_SLOT);
      return;
    }
    int[][] starts = new int[blocks.length][];
    tasks.run(
        segments + blocks.length,
        task -> {
          if (task < segments) {
            directory.allocate(task);
          } else {
            starts[task - segments] = sort(blocks, task - segments);
          }
        });
    tasks.run(
        parts,
        part -> {
          CodedRows[] own = new CodedRows[blocks.length];
          Arrays.setAll(
              own,
              b ->
                  new CodedRows(
                      blocks[b].codes(), blocks[b].rows(), starts[b][part], starts[b][part + 1]));
          int end = (int) Math.min(directory.slots(), (part + 1L) << shift);
          overflows[part] = enter(part, concatenate(own), end);
        });
    enter(parts, concatenate(overflows), Directory.NO_SLOT);
  }

  /** Replaces a block by one that is sorted by part, and returns where each part starts. */
  private int[] sort(CodedRows[] blocks, int index) {
    CodedRows block = blocks[index];
    int[] homes = directory.homes(block);
    int[] starts = new int[parts + 2];
    for (int home : homes) {
      starts[(home >>> shift) + 2]++;
    }
    for (int part = 2; part < starts.length; part++) {
      starts[part] += starts[part - 1];
    }
    long[] unsorted = block.codes();
    long[] codes = new long[homes.length];
    int[] rows = new int[homes.length];
    for (int i = 0; i < homes.length; i++) {
      int at = starts[(homes[i] >>> shift) + 1]++;
      codes[at] = unsorted[block.from() + i];
      rows[at] = block.row(block.from() + i);
    }
    blocks[index] = new CodedRows(codes, rows, 0, rows.length);
    return starts;
  }

  /** Rows that start at index 0, and have their own list. */
  private static CodedRows concatenate(CodedRows[] pieces) {
    int size = CodedRows.size(pieces);
    long[] codes = new long[size];
    int[] rows = new int[size];
    int at = 0;
    for (CodedRows piece : pieces) {
      System.arraycopy(piece.codes(), piece.from(), codes, at, piece.size());
      for (int i = piece.from(); i < piece.to(); i++) {
        rows[at++] = piece.row(i);
      }
    }
    return new CodedRows(codes, rows, 0, size);
  }

  /**
   * Leaves a code that has several rows with minus their number as its entry. Returns the rows that
   * found no slot before {@code end}.
   */
  private CodedRows enter(int part, CodedRows own, int end) {
    int[] rows = requireNonNull(own.rows());
    int[] slots = directory.claim(own, end);
    IntStream.Builder overflow = IntStream.builder();
    int length = count(slots, rows, overflow);
    duplicates[part] = length == 0 ? null : new Duplicates(rows, slots, length);
    int[] left = overflow.build().toArray();
    long[] codes = new long[left.length];
    Arrays.setAll(codes, i -> own.codes()[left[i]]);
    return new CodedRows(codes, Selections.compose(rows, left, left.length), 0, left.length);
  }

  /** Returns the length that the runs come to. */
  private int count(int[] slots, int[] rows, IntStream.Builder overflow) {
    int length = 0;
    for (int i = 0; i < slots.length; i++) {
      int slot = slots[i];
      if (slot == Directory.NO_SLOT) {
        overflow.add(i);
      } else if (!firstOnly) {
        int entry = directory.entry(slot);
        if (entry == rows[i] + 1) {
          slots[i] = slot | FIRST;
        } else {
          directory.setEntry(slot, entry > 0 ? -2 : entry - 1);
          length += entry > 0 ? 3 : 1;
        }
      }
    }
    return length;
  }

  private int[] link(Tasks tasks) {
    int[] starts = new int[duplicates.length + 1];
    starts[0] = 1;
    for (int part = 0; part < duplicates.length; part++) {
      Duplicates own = duplicates[part];
      starts[part + 1] = starts[part] + (own == null ? 0 : own.length);
    }
    if (starts[duplicates.length] == 1) {
      return new int[0];
    }
    int[] runs = new int[starts[duplicates.length]];
    tasks.run(duplicates.length, part -> link(duplicates[part], runs, starts[part]));
    return runs;
  }

  private void link(@Nullable Duplicates own, int[] runs, int start) {
    int free = start;
    for (int i = 0; own != null && i < own.slots.length; i++) {
      int slot = own.slots[i];
      int entry = slot == Directory.NO_SLOT ? 0 : directory.entry(slot & ~FIRST);
      if (entry >= 0) {
        continue;
      }
      int run = slot < 0 ? free : -entry;
      if (slot < 0) {
        directory.setEntry(slot & ~FIRST, -run);
        free += 1 - entry;
      }
      runs[run + ++runs[run]] = own.rows[i];
    }
  }
}
