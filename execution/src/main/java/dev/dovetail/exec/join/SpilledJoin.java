package dev.dovetail.exec.join;

import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Pausable;
import dev.dovetail.exec.flow.Pipeline;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.exec.spill.Chunk;
import dev.dovetail.exec.spill.Partitions;
import dev.dovetail.exec.spill.Placed;
import dev.dovetail.exec.spill.SpillFile;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.util.Pair;

/**
 * Runs a join whose build side is in partitions on disk: a hybrid hash join.
 *
 * <p>As many partitions as fit are read back, and their probe rows are joined as they stream. The
 * other probe rows are partitioned alike, and then each partition is joined in turn, on all
 * threads. One that is too large is partitioned again. When that does not shrink it, because it is
 * one giant key or the join has no keys, its build rows are taken a block at a time and its probe
 * rows are read once for each block, carrying their marks from one to the next.
 *
 * <p>The probe side may be endless. So once it has written many times what the build side did, it
 * pauses until those rows are joined, and all starts again with the next. A partition that was
 * split stays split, and the flags of matched build rows wait beside their chunks for the last
 * round.
 *
 * <p>A partition holds the rows of all executors, and each row comes out on the one it was on.
 */
final class SpilledJoin {
  /** A partition that kept more of its parent's rows than this is not worth splitting again. */
  private static final double MAX_KEPT_FRACTION = 0.8;

  /** Splitting a partition this small costs more than joining it in blocks. */
  private static final long MIN_SPLIT_COST = 256 << 10;

  /** Each round reads the build side again, which is this much less than the rest of its work. */
  private static final int PROBE_BYTES_PER_BUILD_BYTE = 16;

  /** Without keys no row is joined as it streams, so the first rounds are short. */
  private static final int FIRST_ROUND_BATCHES = 64;

  private static final int ROUND_GROWTH = 8;

  private final Context context;
  private final JoinSpec spec;
  private final Reservation memory;

  /** For each partition that has had probe rows, its parts, if it was split. */
  private final Map<Pair<JoinPartitions, Integer>, Optional<JoinPartitions>> splits =
      new HashMap<>();

  private final IdentityHashMap<Chunk, boolean[]> matched = new IdentityHashMap<>();
  private final Reservation flagMemory;
  private boolean isLastRound;
  private long batchesPerRound = FIRST_ROUND_BATCHES;

  SpilledJoin(Context context, JoinSpec spec, Reservation memory) {
    this.context = context;
    this.spec = spec;
    this.memory = memory;
    this.flagMemory = context.reserve();
  }

  Flow join(JoinPartitions partitions, Flow probeRows) {
    List<Chunk> nullKeyRows = partitions.buildChunks(partitions.count());
    // The operators that the probe side runs through need memory too.
    long room =
        Math.min(memory.allowance() / 2, JoinTable.Capacity.maxCost(spec))
            - JoinTable.cost(spec, nullKeyRows);
    List<Chunk> held = new ArrayList<>();
    int resident = 0;
    for (; resident < partitions.count(); resident++) {
      room -= JoinTable.cost(spec, partitions.buildChunks(resident));
      if (room < 0) {
        break;
      }
      held.addAll(partitions.buildChunks(resident));
    }
    if (resident > 0) {
      held.addAll(nullKeyRows);
    }
    int first = resident;
    Pausable probe = new Pausable(context, probeRows);
    return Flow.sequence(
        () ->
            probe.hasEnded()
                ? null
                : stream(
                        probe
                            .until(nextRound(partitions))
                            .atEnd(() -> isLastRound = probe.hasEnded()),
                        held,
                        partitions,
                        first)
                    .then(() -> joinEach(partitions, first, Long.MAX_VALUE, nullKeyRows))
                    .then(() -> joinNullKeyProbeRows(partitions))
                    .atEnd(partitions::clearProbeSide));
  }

  /** Starts a round, and returns the test, made before each probe batch, of whether it is full. */
  private BooleanSupplier nextRound(JoinPartitions partitions) {
    long maxBytes = PROBE_BYTES_PER_BUILD_BYTE * partitions.buildBytes();
    long maxBatches = spec.keys().isEmpty() ? batchesPerRound : Long.MAX_VALUE;
    batchesPerRound = LongMath.saturatedMultiply(batchesPerRound, ROUND_GROWTH);
    AtomicLong batches = new AtomicLong();
    // A right semi or anti join gives no row before its probe side ends.
    return () ->
        spec.kind().outputsProbe()
            && (partitions.probeBytes() > maxBytes || batches.incrementAndGet() > maxBatches);
  }

  private Flow joinNullKeyProbeRows(JoinPartitions partitions) {
    List<Chunk> nullKeyRows = partitions.probeChunks(partitions.count());
    return nullKeyRows.isEmpty() ? Flow.NONE : inBlocks(partitions.allBuildChunks(), nullKeyRows);
  }

  /** Joins the probe rows of the partitions before {@code first}, and writes the others. */
  private Flow stream(Flow probe, List<Chunk> build, JoinPartitions partitions, int first) {
    JoinTable table = load(build);
    return probe
        .map(
            input -> {
              JoinPartitions.Writer writer = partitions.probeWriter();
              return new ProbeLane(context, spec, input) {
                @Override
                boolean advance() {
                  Batch batch = pull();
                  if (batch == null) {
                    writer.flush();
                  } else if (batch.size() > 0) {
                    Batch resident = writer.addFrom(first, batch, executor());
                    if (resident.size() > 0) {
                      prober.start(table, resident);
                    }
                  }
                  return batch != null;
                }
              };
            })
        .then(() -> finish(table, build));
  }

  private Flow joinEach(
      JoinPartitions partitions, int first, long parentRows, List<Chunk> nullKeyRows) {
    Iterator<Integer> numbers = IntStream.range(first, partitions.count()).iterator();
    return Flow.sequence(
        () ->
            numbers.hasNext()
                ? joinOne(partitions, numbers.next(), parentRows, nullKeyRows)
                : null);
  }

  private Flow joinOne(
      JoinPartitions partitions, int number, long parentRows, List<Chunk> nullKeyRows) {
    List<Chunk> build = partitions.buildChunks(number);
    List<Chunk> probe = partitions.probeChunks(number);
    Pair<JoinPartitions, Integer> partition = Pair.of(partitions, number);
    if (!probe.isEmpty()) {
      splits.computeIfAbsent(partition, unused -> split(partitions, build, parentRows));
    }
    JoinPartitions finer = splits.getOrDefault(partition, Optional.empty()).orElse(null);
    if (finer == null) {
      return inBlocks(Stream.concat(build.stream(), nullKeyRows.stream()).toList(), probe);
    }
    copy(probe, finer::probeWriter);
    return joinEach(finer, 0, Chunk.rows(build), nullKeyRows)
        .atEnd(isLastRound ? finer::close : finer::clearProbeSide);
  }

  private Optional<JoinPartitions> split(
      JoinPartitions partitions, List<Chunk> build, long parentRows) {
    long cost = JoinTable.cost(spec, build);
    long room = Math.max(budget(), MIN_SPLIT_COST);
    if (cost <= room
        || Chunk.rows(build) > parentRows * MAX_KEPT_FRACTION
        || !partitions.canGoDeeper()) {
      return Optional.empty();
    }
    JoinPartitions finer = partitions.deeper(2 + 2 * cost / room);
    copy(build, finer::buildWriter);
    return Optional.of(finer);
  }

  private void copy(List<Chunk> chunks, Supplier<JoinPartitions.Writer> writers) {
    AtomicInteger taken = new AtomicInteger();
    long rows = Chunk.rows(chunks);
    context.parallel(
        rows,
        context.threadsFor(rows),
        thread -> {
          JoinPartitions.Writer writer = writers.get();
          for (int i = taken.getAndIncrement(); i < chunks.size(); i = taken.getAndIncrement()) {
            context.check();
            chunks.get(i).pieces().forEach(piece -> writer.add(piece.batch(), piece.executor()));
          }
          writer.flush();
        });
  }

  /** Joins build rows, in as few blocks as fit, to all probe rows that may match them. */
  private Flow inBlocks(List<Chunk> build, List<Chunk> probe) {
    if (probe.isEmpty()
        && !(isLastRound && spec.kind().keepsUnmatchedBuildRows() && !build.isEmpty())) {
      return Flow.NONE;
    }
    Deque<List<Chunk>> blocks = blocks(build);
    AsofIndex.Match asof = spec.asof();
    return asof != null && blocks.size() > 1
        ? inRanges(asof, build, probe)
        : joinBlocks(blocks, probe);
  }

  /** An ASOF join must meet a probe row's nearest rows first. */
  private Flow inRanges(AsofIndex.Match match, List<Chunk> build, List<Chunk> probe) {
    memory.close();
    SpillFile file = context.spillFile();
    List<List<Chunk>> ranges =
        List.copyOf(blocks(AsofBlocks.sort(context, spec, match, build, file, budget())));
    if (spec.residual() != null) {
      // It may reject all rows of the nearest range, and then the search goes on in those before.
      return joinBlocks(new ArrayDeque<>(Lists.reverse(ranges)), probe).atEnd(file::close);
    }
    Partitions routed = AsofBlocks.route(context, spec, match, ranges, probe, file);
    Iterator<Integer> numbers =
        IntStream.range(0, ranges.size()).filter(i -> !routed.chunks(i).isEmpty()).iterator();
    IntFunction<Flow> joinRange =
        i -> joinBlocks(new ArrayDeque<>(List.of(ranges.get(i))), routed.chunks(i));
    return Flow.sequence(() -> numbers.hasNext() ? joinRange.apply(numbers.next()) : null)
        .atEnd(file::close);
  }

  private Flow joinBlocks(Deque<List<Chunk>> blocks, List<Chunk> probe) {
    boolean carries = blocks.size() > 1 && (spec.tracksProbeRows() || spec.asof() != null);
    byte[][] marks = new byte[carries ? probe.size() : 0][];
    Arrays.setAll(marks, i -> new byte[probe.get(i).rows()]);
    Reservation markMemory = context.reserve();
    markMemory.grow(carries ? Chunk.rows(probe) : 0);
    return Flow.sequence(
            () -> {
              if (blocks.isEmpty()) {
                return null;
              }
              List<Chunk> block = blocks.remove();
              JoinTable table = load(block);
              return Flow.of(() -> probe(table, probe, marks, blocks.isEmpty()))
                  .then(() -> finish(table, block));
            })
        .atEnd(markMemory::close);
  }

  /** At least one block, each with at least one chunk if there is any. */
  private Deque<List<Chunk>> blocks(List<Chunk> build) {
    long budget = budget();
    Deque<List<Chunk>> blocks = new ArrayDeque<>(List.of(new ArrayList<>()));
    long cost = 0;
    for (Chunk chunk : build) {
      if (cost > 0 && cost + JoinTable.cost(spec, chunk) > budget) {
        blocks.add(new ArrayList<>());
        cost = 0;
      }
      blocks.getLast().add(chunk);
      cost += JoinTable.cost(spec, chunk);
    }
    return blocks;
  }

  private Pipeline probe(JoinTable table, List<Chunk> chunks, byte[][] marks, boolean isLastBlock) {
    AtomicInteger taken = new AtomicInteger();
    return new Pipeline(
        chunks.size(),
        () ->
            new ProbeLane(context, spec) {
              private Iterator<Placed> pieces = Collections.emptyIterator();
              private int index;

              @Override
              boolean advance() {
                if (!pieces.hasNext()) {
                  index = taken.getAndIncrement();
                  if (index >= chunks.size()) {
                    return false;
                  }
                  pieces = chunks.get(index).pieces().iterator();
                }
                Batch batch = place(pieces.next());
                if (marks.length == 0) {
                  prober.start(table, batch);
                } else {
                  prober.start(table, batch, marks[index], isLastBlock);
                }
                return true;
              }
            });
  }

  private Flow finish(JoinTable table, List<Chunk> chunks) {
    if (table.unknownMatches != null) {
      table.unknownMatches.release();
    }
    if (isLastRound || !spec.kind().tracksBuildRows()) {
      return BuildRows.of(context, spec, List.of(table));
    }
    int from = 0;
    for (Chunk chunk : chunks) {
      if (matched.put(chunk, Arrays.copyOfRange(table.matched, from, from + chunk.rows()))
          == null) {
        flagMemory.grow(chunk.rows());
      }
      from += chunk.rows();
    }
    return Flow.NONE;
  }

  /** What one table may cost. Memory once taken is kept, so that the next partition finds it. */
  private long budget() {
    return Math.min(JoinTable.Capacity.maxCost(spec), Math.max(memory.bytes(), memory.allowance()));
  }

  private JoinTable load(List<Chunk> chunks) {
    memory.grow(Math.max(0, JoinTable.cost(spec, chunks) - memory.bytes()));
    JoinTable[] table = new JoinTable[1];
    context.timed(() -> table[0] = JoinTable.of(context, spec, chunks));
    int from = 0;
    for (Chunk chunk : chunks) {
      boolean[] flags = matched.get(chunk);
      if (flags != null) {
        System.arraycopy(flags, 0, table[0].matched, from, flags.length);
      }
      from += chunk.rows();
    }
    return table[0];
  }
}
