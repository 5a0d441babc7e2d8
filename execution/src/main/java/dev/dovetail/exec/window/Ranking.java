package dev.dovetail.exec.window;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.VectorBuilder;
import java.util.List;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/** The window functions that say where a row stands in its partition. */
final class Ranking {
  private final WindowFunction call;
  private final List<ColumnType> types;
  private final Runs partitions;
  private final Frames frames;
  private long denseRank;

  Ranking(WindowFunction call, List<ColumnType> types, Runs partitions, Frames frames) {
    this.call = call;
    this.types = types;
    this.partitions = partitions;
    this.frames = frames;
  }

  Vector of(Slice slice) {
    SqlKind kind = call.kind();
    Ranges partition = partitions.of(slice);
    Ranges peers =
        kind == SqlKind.ROW_NUMBER || kind == SqlKind.NTILE ? partition : frames.peers(slice);
    VectorBuilder results = VectorBuilder.of(call.type(), slice.size());
    for (int i = 0; i < slice.size(); i++) {
      long start = partition.starts()[i];
      long size = partition.ends()[i] - start;
      long row = slice.first() + i - start;
      long lower = peers.starts()[i] - start;
      denseRank = row == 0 ? 1 : row == lower ? denseRank + 1 : denseRank;
      results.appendValue(
          switch (kind) {
            case ROW_NUMBER -> (Object) (row + 1);
            case RANK -> (Object) (lower + 1);
            case DENSE_RANK -> (Object) denseRank;
            case PERCENT_RANK -> (Object) ((double) lower / (double) Math.max(1, size - 1));
            case CUME_DIST -> (Object) ((double) (peers.ends()[i] - start) / (double) size);
            default -> tile(slice, i, row, size);
          });
    }
    return results.build();
  }

  /** The first tiles take one row more each, until none is left over. */
  private @Nullable Long tile(Slice slice, int index, long row, long size) {
    int column = call.arguments().get(0);
    Long tiles = slice.whole(column, types.get(column), index);
    if (tiles == null) {
      return null;
    } else if (tiles <= 0) {
      throw new DataException("The argument of NTILE must be positive: " + tiles);
    }
    long small = size / tiles;
    long inLarge = size % tiles * (small + 1);
    return 1 + (row < inLarge ? row / (small + 1) : size % tiles + (row - inLarge) / small);
  }
}
