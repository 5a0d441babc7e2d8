package dev.dovetail.exec.sort;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterators;
import dev.dovetail.collect.Each;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Pipeline;
import dev.dovetail.exec.flow.PipelineDriver;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.exec.operator.RowRange;
import dev.dovetail.exec.spill.Chunk;
import dev.dovetail.exec.spill.SpillFile;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts rows, and puts them out on the first executor.
 *
 * <p>Rows that fit in memory go to a {@link RangeSorter}, whose ranges are sorted side by side, a
 * little ahead of the consumer. Otherwise each thread sorts what it reads into runs on disk, which
 * all threads merge, a round at a time, as the consumer pulls. If there are too many to hold two
 * chunks of each, some are merged into longer ones first. The executors of one process sort
 * together, since a gather would merge their rows next.
 *
 * @param range which of the sorted rows are put out
 */
public record Sort(int node, Operator input, List<SortKey> keys, RowRange range)
    implements Operator {
  private static final int MAX_MERGED_RUNS = 128;
  private static final int MIN_CHUNK_BYTES = 8 << 10;

  /** With only one, some run is always near its chunk's end, and a round takes few rows of each. */
  private static final long CHUNKS_PER_RUN = 2;

  /** A round of merging is long enough to share out with this many chunks for each thread. */
  private static final int MERGED_CHUNKS_PER_THREAD = 16;

  @Override
  public List<ColumnType> types() {
    return input.types();
  }

  @Override
  public Flow start(Context context) {
    return context.inOwnScope(own -> run(own, () -> own.start(input)));
  }

  /** Sorts rows that another operator has put aside. They count towards no node's profile. */
  public static Flow of(
      Context context, List<ColumnType> types, List<Chunk> chunks, List<SortKey> keys) {
    Sort sort = new Sort(-1, new Stored(-1, types, chunks), keys, new RowRange(null, null));
    return context.unprofiled().inOwnScope(own -> sort.run(own, () -> sort.input.start(own)));
  }

  private record Stored(int node, List<ColumnType> types, List<Chunk> chunks) implements Operator {
    @Override
    public Flow start(Context context) {
      return Flow.of(() -> Pipeline.of(context, chunks.size(), i -> chunks.get(i).read()));
    }
  }

  private Flow run(Context context, Supplier<Flow> rows) {
    long wanted = range.end(context.data());
    if (wanted == 0) {
      return Flow.NONE;
    }
    Reservation memory = context.reserve();
    SpillFile file = context.spillFile();
    long chunkBytes = Math.max(MIN_CHUNK_BYTES, memory.allowance() / MAX_MERGED_RUNS / 8);
    List<RunWriter> writers =
        new PipelineDriver<>(
                context,
                () ->
                    new RunWriter(
                        context,
                        this,
                        wanted,
                        memory,
                        file,
                        chunkBytes,
                        RunWriter.MAX_COST / context.query().threads()))
            .run(rows.get());
    Deque<List<Chunk>> runs = new ArrayDeque<>();
    long mergedChunks = (long) MERGED_CHUNKS_PER_THREAD * context.query().threads();
    if (Each.all(writers, writer -> writer.runs().isEmpty())) {
      List<Batch> batches = new ArrayList<>();
      for (RunWriter writer : writers) {
        batches.addAll(writer.pending());
      }
      return inMemory(context, new RangeSorter(context, this, batches), memory);
    } else if (writers.stream().noneMatch(RunWriter::hasSpilled)) {
      context.parallel(Long.MAX_VALUE, writers.size(), i -> writers.get(i).holdRun());
      writers.forEach(writer -> runs.addAll(writer.runs()));
    } else {
      context.parallel(Long.MAX_VALUE, writers.size(), i -> writers.get(i).writeRun());
      writers.forEach(writer -> runs.addAll(writer.runs()));
      // One row may be larger than a chunk should be.
      long largest =
          runs.stream()
              .flatMap(List::stream)
              .filter(chunk -> !(chunk instanceof Chunk.Held))
              .mapToLong(RunWriter::cost)
              .reduce(chunkBytes, Math::max);
      long fitting = memory.allowance() / largest;
      int fanIn = (int) Math.max(2, Math.min(MAX_MERGED_RUNS, fitting / CHUNKS_PER_RUN));
      int merged = Math.min(fanIn, runs.size());
      // The operators above need room too.
      mergedChunks = Math.min(fitting / 4, Math.max(mergedChunks, CHUNKS_PER_RUN * fanIn));
      mergedChunks = Math.max(mergedChunks, Math.min(fitting, CHUNKS_PER_RUN * merged));
      memory.grow(Math.max(mergedChunks, merged) * largest);
      long held = mergedChunks;
      context.timed(() -> shorten(context, runs, fanIn, held, file, chunkBytes));
    }
    Merger merger = merger(context, List.copyOf(runs), mergedChunks);
    return Flow.of(() -> new Pipeline(1, () -> new SortedLane(context, () -> merger, 0)));
  }

  private Flow inMemory(Context context, RangeSorter sorter, Reservation memory) {
    long start = range.start(context.data());
    long end = range.end(context.data());
    // Half the memory is the room for sorting. What is not needed goes to the operators above.
    double inHand = (context.query().threads() + 1) * sorter.largestShare();
    if (inHand >= 1) {
      Iterator<Batch> all = sorter.sortAll(end);
      memory.shrink(memory.bytes() / 2);
      return Flow.of(() -> new Pipeline(1, () -> new SortedLane(context, () -> all, 0)));
    }
    memory.shrink((long) ((1 - inHand) * memory.bytes() / 2));
    int[] wanted =
        IntStream.range(0, sorter.ranges())
            .filter(r -> Math.max(start, sorter.start(r)) < Math.min(end, sorter.start(r + 1)))
            .toArray();
    IntFunction<Lane> lane =
        index -> {
          long first = sorter.start(wanted[index]);
          return new SortedLane(context, () -> sorter.sort(wanted[index], end - first), first);
        };
    return Flow.of(() -> Pipeline.ordered(context, wanted.length, lane));
  }

  private Merger merger(Context context, List<List<Chunk>> runs, long heldChunks) {
    return new Merger(context, this, runs, (int) Math.max(1, heldChunks / runs.size()));
  }

  /** Merges runs until there are no more than {@code fanIn}. */
  private void shorten(
      Context context,
      Deque<List<Chunk>> runs,
      int fanIn,
      long heldChunks,
      SpillFile file,
      long chunkBytes) {
    while (runs.size() > fanIn) {
      int count = Math.min(fanIn, runs.size() - fanIn + 1);
      Merger merger =
          merger(context, Stream.generate(runs::remove).limit(count).toList(), heldChunks);
      List<Chunk> merged = new ArrayList<>();
      while (merger.hasNext()) {
        Batch batch = requireNonNull(merger.next());
        context.check();
        for (int from = 0, to; from < batch.size(); from = to) {
          to = batch.cut(from, chunkBytes);
          merged.add(file.write(batch.slice(from, to).dense(), 0));
        }
      }
      runs.add(merged);
    }
  }

  /** Gives those of some sorted rows that are in the range. */
  private final class SortedLane extends Lane {
    private final Supplier<Iterator<Batch>> rows;
    private final long start;
    private final long end;
    private long seen;

    /** {@code first} is how many rows precede these, which are made when first read. */
    SortedLane(Context context, Supplier<Iterator<Batch>> rows, long first) {
      super(context);
      this.rows = Suppliers.memoize(rows::get);
      this.start = range.start(context.data());
      this.end = range.end(context.data());
      this.seen = first;
    }

    @Override
    protected @Nullable Batch produce() {
      Batch batch = seen >= end ? null : Iterators.getNext(rows.get(), null);
      if (batch == null) {
        return null;
      }
      long from = Math.max(0, start - seen);
      long to = Math.min(batch.size(), end - seen);
      seen += batch.size();
      return from >= to ? EMPTY : batch.slice((int) from, (int) to);
    }
  }
}
