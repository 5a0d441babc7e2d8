package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.PipelineDriver;
import dev.dovetail.exec.flow.Sink;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.exec.sort.Sort;
import dev.dovetail.exec.sort.SortKey;
import dev.dovetail.exec.spill.Buckets;
import dev.dovetail.exec.spill.Chunk;
import dev.dovetail.exec.spill.Partitions;
import dev.dovetail.exec.spill.Placed;
import dev.dovetail.exec.spill.SpillFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Cuts the rows of an ASOF join that no hash divides, such as one giant key, into ranges that fit
 * in memory.
 *
 * <p>The build rows are sorted as {@link AsofIndex} sorts them, after their keys. A probe row's
 * nearest row is then the last that does not come after it, and lies in the last block that starts
 * no later. So each probe row goes to one block, unless the join has a further condition.
 */
final class AsofBlocks {
  private AsofBlocks() {}

  /** Sorts build rows into a file, as chunks of at most {@code maxCost}, or of one row. */
  static List<Chunk> sort(
      Context context,
      JoinSpec spec,
      AsofIndex.Match match,
      List<Chunk> build,
      SpillFile file,
      long maxCost) {
    List<SortKey> order = new ArrayList<>();
    spec.keys().forEach(key -> order.add(new SortKey(key.build(), false, false)));
    order.add(new SortKey(match.build(), !match.buildIsLower(), false));
    IntStream.range(0, spec.buildTypes().size())
        .forEach(c -> order.add(new SortKey(c, false, false)));
    List<Chunk> sorted = new ArrayList<>();
    Sink writer =
        lane -> {
          Batch batch = lane.current().compact();
          long cost = JoinTable.cost(spec, batch.size(), batch.byteSize());
          int step = (int) Math.max(1, Math.min(batch.size(), batch.size() * maxCost / cost));
          for (int from = 0; from < batch.size(); from += step) {
            sorted.add(file.write(batch.slice(from, Math.min(batch.size(), from + step)), 0));
          }
        };
    new PipelineDriver<>(context, () -> writer)
        .run(Sort.of(context, spec.buildTypes(), build, order));
    return sorted;
  }

  /** Writes each probe row to the partition with the number of its block. */
  static Partitions route(
      Context context,
      JoinSpec spec,
      AsofIndex.Match match,
      List<List<Chunk>> blocks,
      List<Chunk> probe,
      SpillFile file) {
    BatchBuilder firstRows = new BatchBuilder(spec.buildTypes(), blocks.size());
    blocks.forEach(block -> firstRows.append(block.get(0).read().batch(), 0));
    Batch starts = firstRows.build();
    try (Reservation buffer = context.reserve()) {
      buffer.grow(Partitions.bufferBytes(buffer.allowance(), 1));
      Partitions routed =
          new Partitions(
              spec.probeTypes(),
              blocks.size(),
              context.query().executors(),
              file::write,
              buffer.bytes());
      Partitions.Writer writer = routed.writer();
      for (Chunk chunk : probe) {
        context.check();
        for (Placed piece : chunk.pieces()) {
          Batch rows = piece.batch();
          int[] blockOf = new int[rows.size()];
          Arrays.setAll(blockOf, i -> blockOf(spec, match, starts, rows, rows.position(i)));
          writer.add(
              rows,
              piece.executor(),
              Buckets.of(rows.selection(), rows.size(), blockOf, blocks.size()),
              0);
        }
      }
      writer.flush();
      return routed;
    }
  }

  private static int blockOf(
      JoinSpec spec, AsofIndex.Match match, Batch starts, Batch probe, int row) {
    int low = 0;
    for (int high = starts.size() - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      boolean isNoLater = isNoLater(spec, match, starts, middle, probe, row);
      low = isNoLater ? middle : low;
      high = isNoLater ? high : middle - 1;
    }
    return low;
  }

  private static boolean isNoLater(
      JoinSpec spec, AsofIndex.Match match, Batch build, int buildRow, Batch probe, int probeRow) {
    for (JoinSpec.Key key : spec.keys()) {
      int order =
          Keys.compare(build.column(key.build()), buildRow, probe.column(key.probe()), probeRow);
      if (order != 0) {
        return order < 0;
      }
    }
    Vector value = build.column(match.build());
    int order = Keys.compare(value, buildRow, probe.column(match.probe()), probeRow);
    return !value.isNull(buildRow)
        && (order == 0 ? !match.isStrict() : (order < 0) == match.buildIsLower());
  }
}
