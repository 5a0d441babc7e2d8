package dev.dovetail.spark;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.ColumnType;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Joins small batches into ones that are worth routing or sending. It keeps their order. */
final class Pool {
  private static final int ENOUGH_ROWS = Batch.TARGET_ROWS / 4;
  private static final int MAX_POOLED_BYTES = 256 << 10;

  private final List<ColumnType> types;
  private final Consumer<Batch> out;
  private @Nullable BatchBuilder pooled;

  Pool(List<ColumnType> types, Consumer<Batch> out) {
    this.types = types;
    this.out = out;
  }

  void add(Batch batch) {
    if (batch.size() >= ENOUGH_ROWS) {
      flush();
      out.accept(batch);
    } else if (batch.size() > 0) {
      if (pooled == null) {
        pooled = new BatchBuilder(types, batch.size());
      }
      pooled.append(batch);
      if (pooled.size() >= Batch.TARGET_ROWS || pooled.byteSize() >= MAX_POOLED_BYTES) {
        flush();
      }
    }
  }

  long byteSize() {
    return pooled == null ? 0 : pooled.byteSize();
  }

  void flush() {
    if (pooled != null) {
      Batch batch = pooled.build();
      pooled = null;
      out.accept(batch);
    }
  }
}
