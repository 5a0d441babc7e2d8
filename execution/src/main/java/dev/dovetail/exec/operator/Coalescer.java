package dev.dovetail.exec.operator;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Outlined;
import dev.dovetail.exec.batch.Vector;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Joins the small batches of a selective scan into larger ones, in order, since each operator after
 * it has a cost for each batch. The number that are joined starts at one and doubles, so that the
 * first rows come soon, and a LIMIT reads at most twice what it needs.
 */
final class Coalescer {
  private static final int MAX_SMALL_ROWS = Batch.SCAN_ROWS / 8;
  private static final int MAX_BATCHES = 64;

  /** Longer texts are not worth copying. */
  private static final long MAX_ROW_BYTES = 1024;

  private final List<ColumnType> types;
  private final Supplier<@Nullable Batch> input;
  private int batches = 1;
  private @Nullable Batch waiting;
  private boolean ended;

  Coalescer(List<ColumnType> types, Supplier<@Nullable Batch> input) {
    this.types = types;
    this.input = input;
  }

  /** Returns the next batch, which may be empty, or null at the end. */
  @Nullable Batch next() {
    int most = batches;
    batches = Math.min(2 * most, MAX_BATCHES);
    BatchBuilder rows = null;
    for (int taken = 0; taken < most && (rows == null || hasRoom(rows)); taken++) {
      Batch batch = take();
      if (batch == null || most == 1 || !isSmall(batch)) {
        if (rows == null) {
          return batch;
        }
        waiting = batch;
        break;
      }
      BatchBuilder builder = rows == null ? newBuilder(batch.size() * most) : rows;
      Outlined.run(() -> builder.append(batch));
      rows = builder;
    }
    return finish(requireNonNull(rows));
  }

  private BatchBuilder newBuilder(int expectedRows) {
    int room = Batch.scanRowsOf(2L * Long.BYTES * types.size(), Batch.TARGET_BYTES);
    return new BatchBuilder(types, Math.min(room, expectedRows));
  }

  private static Batch finish(BatchBuilder rows) {
    Batch joined = rows.build();
    Vector[] columns = joined.columns();
    for (int i = 0; i < columns.length; i++) {
      columns[i] = columns[i].withoutEmptyMask();
    }
    return joined;
  }

  private @Nullable Batch take() {
    Batch batch = waiting != null || ended ? waiting : input.get();
    waiting = null;
    ended = batch == null;
    return batch;
  }

  private static boolean isSmall(Batch batch) {
    return batch.size() <= MAX_SMALL_ROWS && !batch.textsMayExceed(MAX_ROW_BYTES * batch.size());
  }

  private static boolean hasRoom(BatchBuilder rows) {
    return rows.size() <= Batch.SCAN_ROWS - MAX_SMALL_ROWS && rows.byteSize() < Batch.TARGET_BYTES;
  }
}
