package dev.dovetail.exec.table;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchCodec;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.cancel.Caller;
import dev.dovetail.stats.TableStatistics;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.calcite.DataContext;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.schema.Table;

/** Remembers what was collected from each partition of one table, so that only changes are read. */
public final class IncrementalStatistics {
  /** Changes with the stored form, and with anything that it depends on, such as the hashes. */
  private static final int FORMAT_VERSION = 1;

  /** The most that stored figures may unzip to. */
  private static final int MAX_STORED_BYTES =
      (int) Math.min(Runtime.getRuntime().maxMemory() / 8, 1 << 30);

  private Map<String, Collected> byPartition = new TreeMap<>();

  private record Collected(String version, TableTotals totals) {}

  /**
   * The outcome of an update.
   *
   * @param statistics those of all partitions that have ever been read and still exist
   * @param partitionsRead how many were read this time
   */
  public record Update(TableStatistics statistics, int partitionsRead) {}

  /**
   * Reads the partitions that have the given values or, if no values are given, those that are new
   * or changed. A table that has no partitions is read whole.
   */
  public synchronized Update update(
      Table table,
      RelDataType rowType,
      Map<String, String> values,
      int threads,
      DataContext context) {
    TableTotals.Shape shape = shape(table, rowType);
    if (!(table instanceof TableWithPartitions partitioned)) {
      checkArgument(values.isEmpty(), "The table has no partitions");
      return new Update(
          StatisticsCollector.collect(table, rowType, shape.columns(), threads, context), 1);
    }
    Set<String> named =
        values.isEmpty()
            ? Set.of()
            : partitioned.partitions(values).stream()
                .map(TableWithPartitions.Partition::name)
                .collect(Collectors.toSet());
    Map<String, Collected> updated = new TreeMap<>();
    TableTotals all = new TableTotals(shape);
    int read = 0;
    for (TableWithPartitions.Partition partition : partitioned.partitions()) {
      Collected collected = byPartition.get(partition.name());
      boolean isStale = collected == null || !collected.version.equals(partition.version());
      if (values.isEmpty() ? isStale : named.contains(partition.name())) {
        long seed = fingerprint(partition.name());
        collected =
            new Collected(
                partition.version(),
                StatisticsCollector.totals(
                    partition.rows(), rowType, shape, threads, context, seed));
        read++;
      }
      if (collected != null) {
        updated.put(partition.name(), collected);
        all.merge(collected.totals);
        // However many partitions there are, together they keep little more than one sample.
        collected.totals.reservoir.shrinkFor(all.reservoir);
      }
    }
    updated.values().forEach(collected -> collected.totals.reservoir.shrinkFor(all.reservoir));
    byPartition = updated;
    return new Update(all.statistics(threads), read);
  }

  /** Returns what is remembered, for another process to go on from. It holds sampled rows. */
  public synchronized byte[] toBytes(Table table, RelDataType rowType) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out = new DataOutputStream(new GZIPOutputStream(bytes))) {
      out.writeLong(signature(shape(table, rowType)));
      out.writeInt(byPartition.size());
      for (Map.Entry<String, Collected> entry : byPartition.entrySet()) {
        Vector names =
            ColumnType.VARCHAR.vectorOf(List.of(entry.getKey(), entry.getValue().version));
        BatchCodec.write(new Batch(new Vector[] {names}, 2), out);
        entry.getValue().totals.write(out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /**
   * Reads what {@link #toBytes} gave. Gives nothing if that is damaged or too large, or was for
   * other columns or another version: the partitions can always be read again.
   */
  public static Optional<IncrementalStatistics> fromBytes(
      byte[] bytes, Table table, RelDataType rowType) {
    TableTotals.Shape shape = shape(table, rowType);
    try (InputStream unzipped = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
      ByteBuffer in = ByteBuffer.wrap(unzipped.readNBytes(MAX_STORED_BYTES));
      if (unzipped.read() >= 0 || in.getLong() != signature(shape)) {
        return Optional.empty();
      }
      IncrementalStatistics result = new IncrementalStatistics();
      TableTotals all = new TableTotals(shape);
      for (int left = in.getInt(); left > 0; left--) {
        TextVector names = (TextVector) BatchCodec.decodeWithoutObjects(in).column(0);
        TableTotals totals = new TableTotals(shape);
        totals.read(in);
        all.merge(totals);
        result.byPartition.put(names.string(0), new Collected(names.string(1), totals));
      }
      // Figures that do not suit their columns must fail here, and not in every later update.
      all.statistics(Caller.current().threads());
      return Optional.of(result);
    } catch (IOException | RuntimeException e) {
      return Optional.empty();
    }
  }

  private static TableTotals.Shape shape(Table table, RelDataType rowType) {
    return TableTotals.Shape.whole(
            table, rowType, IntStream.range(0, rowType.getFieldCount()).boxed().toList())
        .small();
  }

  private static long signature(TableTotals.Shape shape) {
    // Figures that were stored without a unit have their times in milliseconds.
    String unit = shape.types().stream().anyMatch(ColumnType::hasTimes) ? " microseconds" : "";
    return fingerprint(
        FORMAT_VERSION + " " + shape.columns() + shape.types() + shape.sketchPrecision() + unit);
  }

  private static long fingerprint(String text) {
    return Hashing.farmHashFingerprint64().hashString(text, UTF_8).asLong();
  }
}
