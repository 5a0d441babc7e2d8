package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.spill.Chunk;
import dev.dovetail.exec.spill.Placed;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a nested loop whose build side is on disk, while its probe side streams.
 *
 * <p>Each lane works in rounds. It collects about a batch of probe rows, and joins them to one
 * chunk of the build side after another, carrying their marks along. A build row that is read meets
 * all the rows of the round, so reading it again in every round costs little beside the pairs.
 */
final class SpilledLoop {
  /** Rows wait for no more than this many batches, since their source may be endless. */
  private static final int MAX_BATCHES_PER_ROUND = 64;

  /** The probe rows of a round that are on one executor. */
  private record Share(Placed rows, byte[] marks) {
    boolean isAllMatched() {
      for (byte mark : marks) {
        if (mark != Matcher.TRUE) {
          return false;
        }
      }
      return true;
    }
  }

  private final Context context;
  private final JoinSpec spec;
  private final List<Chunk> build;

  /** For each chunk, the flags that all tables made of it share. */
  private final boolean[][] matched;

  SpilledLoop(Context context, JoinSpec spec, List<Chunk> build) {
    this.context = context;
    this.spec = spec;
    this.build = build;
    boolean tracks = spec.kind().tracksBuildRows();
    this.matched = new boolean[build.size()][];
    Arrays.setAll(matched, i -> new boolean[tracks ? build.get(i).rows() : 0]);
    context.reserve().grow(tracks ? Chunk.rows(build) : 0);
  }

  Flow join(Flow probe) {
    Flow joined = probe.map(RoundLane::new);
    if (!spec.kind().tracksBuildRows()) {
      return joined;
    }
    PrimitiveIterator.OfInt chunks = IntStream.range(0, build.size()).iterator();
    return joined.then(
        () ->
            Flow.sequence(
                () ->
                    chunks.hasNext()
                        ? BuildRows.of(context, spec, List.of(read(chunks.nextInt())))
                        : null));
  }

  private JoinTable read(int chunk) {
    return JoinTable.of(context, spec, List.of(build.get(chunk))).withMatched(matched[chunk]);
  }

  /** One thread's rounds. */
  private final class RoundLane extends ProbeLane {
    private List<Share> shares = List.of();
    private int nextShare;
    private @Nullable JoinTable table;
    private int nextChunk;
    private boolean isLastChunk = true;
    private boolean exhausted;

    RoundLane(Lane input) {
      super(SpilledLoop.this.context, spec, input);
    }

    @Override
    boolean advance() {
      if (table != null && nextShare < shares.size()) {
        Share share = shares.get(nextShare++);
        prober.start(table, place(share.rows), share.marks, isLastChunk);
      } else if (!isLastChunk) {
        table = read(nextChunk++);
        nextShare = 0;
        isLastChunk = nextChunk == build.size() || isSettled();
      } else if (exhausted) {
        return false;
      } else {
        shares = collect();
        table = null;
        nextChunk = 0;
        isLastChunk = shares.isEmpty();
      }
      return true;
    }

    /** Whether no further build row can change what this round puts out. */
    private boolean isSettled() {
      return !spec.kind().outputsBuild() && shares.stream().allMatch(Share::isAllMatched);
    }

    private List<Share> collect() {
      Map<Integer, BatchBuilder> byExecutor = new TreeMap<>();
      int rows = 0;
      for (int i = 0; i < MAX_BATCHES_PER_ROUND && rows < Batch.TARGET_ROWS && !exhausted; i++) {
        Batch batch = pull();
        exhausted = batch == null;
        if (batch != null && batch.size() > 0) {
          byExecutor
              .computeIfAbsent(
                  executor(), unused -> new BatchBuilder(spec.probeTypes(), batch.size()))
              .append(batch);
          rows += batch.size();
        }
      }
      List<Share> collected = new ArrayList<>();
      byExecutor.forEach(
          (executor, pool) ->
              collected.add(new Share(new Placed(pool.build(), executor), new byte[pool.size()])));
      return collected;
    }
  }
}
