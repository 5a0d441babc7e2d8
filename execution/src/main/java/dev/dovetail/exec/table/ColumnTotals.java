package dev.dovetail.exec.table;

import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.distinctcount.UltraLogLog;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchCodec;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.VectorBuilder;
import dev.dovetail.stats.ColumnStatistics;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * What one column's values add up to. The result does not depend on the order of adding or merging.
 */
final class ColumnTotals {
  private final ColumnType type;
  private final UltraLogLog sketch;
  private long values;
  private long nulls;
  private long bytes;
  private long maxBytes;
  private @Nullable Vector extremes;

  ColumnTotals(ColumnType type, int sketchPrecision) {
    this.sketch = UltraLogLog.create(sketchPrecision);
    this.type = type;
  }

  void add(Vector vector) {
    addToSketch(count(vector, true));
  }

  /**
   * Adds values to all but the sketch, and perhaps not to the extremes. Returns the hash of each
   * that is not NULL at least once.
   */
  long[] count(Vector vector, boolean findsExtremes) {
    int[] rows = new int[vector.length()];
    int count = Selections.notNull(vector, null, rows.length, rows);
    values += count;
    nulls += rows.length - count;
    if (hasSizes()) {
      addSizes(vector, rows, count);
    }
    Vector different = vector;
    if (vector instanceof TextVector text
        && text.codes() != null
        && text.entries().size() < count) {
      count = keepFirstOfEachEntry(text, rows, count);
      different = vector.gather(rows, count);
    }
    if (findsExtremes) {
      widen(Bounds.of(different).extremes());
    }
    long[] hashes = new long[count];
    Keys.hash(new Vector[] {vector}, rows, count, hashes);
    return hashes;
  }

  private void addSizes(Vector vector, int[] rows, int count) {
    for (int i = 0; i < count; i++) {
      int size =
          vector instanceof TextVector text
              ? text.entries().byteLength(text.entry(rows[i]))
              : ((ByteString) requireNonNull(type.get(vector, rows[i]))).length();
      bytes += size;
      maxBytes = Math.max(maxBytes, size);
    }
  }

  /** Hashing again spreads runs of keys evenly enough for the sketch, and moves the hash of 0. */
  private void addToSketch(long[] hashes) {
    for (long hash : hashes) {
      sketch.add(Keys.hash(hash + Keys.NULL_HASH));
    }
  }

  private static int keepFirstOfEachEntry(TextVector text, int[] rows, int count) {
    boolean[] seen = new boolean[text.entries().size()];
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int entry = text.entry(rows[i]);
      if (!seen[entry]) {
        seen[entry] = true;
        rows[kept++] = rows[i];
      }
    }
    return kept;
  }

  void merge(ColumnTotals other) {
    sketch.add(other.sketch);
    values += other.values;
    nulls += other.nulls;
    bytes += other.bytes;
    maxBytes = Math.max(maxBytes, other.maxBytes);
    widen(other.extremes);
  }

  void write(DataOutput out) throws IOException {
    out.write(sketch.getState());
    for (long total : new long[] {values, nulls, bytes, maxBytes}) {
      out.writeLong(total);
    }
    BatchCodec.write(new Batch(extremes == null ? new Vector[0] : new Vector[] {extremes}, 2), out);
  }

  void read(ByteBuffer in) {
    in.get(sketch.getState());
    values = in.getLong();
    nulls = in.getLong();
    bytes = in.getLong();
    maxBytes = in.getLong();
    Batch stored = BatchCodec.decodeWithoutObjects(in);
    extremes = stored.columnCount() == 0 ? null : stored.column(0);
  }

  ColumnStatistics statistics() {
    double distinct = Math.min((double) values, Math.rint(sketch.getDistinctCountEstimate()));
    ColumnStatistics statistics =
        ColumnStatistics.UNKNOWN.withDistinctValues(distinct).withNulls((double) nulls);
    if (extremes != null) {
      statistics = statistics.withLow(type.get(extremes, 0)).withHigh(type.get(extremes, 1));
    }
    if (hasSizes()) {
      statistics =
          statistics
              .withAverageSize((double) bytes / (double) Math.max(values, 1))
              .withMaxSize((double) maxBytes);
    }
    return statistics;
  }

  private boolean hasSizes() {
    return type.layout() == ColumnType.Layout.TEXT
        || SqlTypeName.BINARY_TYPES.contains(type.name());
  }

  private void widen(@Nullable Vector other) {
    if (other != null) {
      VectorBuilder both = VectorBuilder.of(type, 4);
      both.append(other, null, 2);
      both.append(extremes == null ? other : extremes, null, 2);
      extremes = Bounds.of(both.build()).extremes();
    }
  }
}
