package dev.dovetail.connector.tpch;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.dovetail.exec.table.MemoryTable;
import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.RegionGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import io.trino.tpch.TpchTable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleConsumer;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.impl.AbstractSchema;

/**
 * The eight TPC-H tables, in memory and with statistics. The rows are those of the benchmark's own
 * generator, in its order. Keys are BIGINT, and money and quantities DECIMAL(15, 2).
 */
public final class TpchSchema extends AbstractSchema {
  /** Below this there is no supplier for a part to have. */
  private static final double MIN_SCALE = 0.0001;

  /** Comments are cut from this much text. Another size would give other comments. */
  static final int TEXT_POOL_BYTES = 300 << 20;

  /** What one unit of scale takes in the heap. */
  private static final long BYTES_PER_SCALE = 1200L << 20;

  /** The time that the text takes, as a multiple of the time that the rows of scale 1 take. */
  private static final double TEXT_POOL_WORK = 0.3;

  private final Map<String, Table> tables;

  private TpchSchema(Map<String, Table> tables) {
    this.tables = tables;
  }

  /**
   * Generates the tables.
   *
   * @param progress is told, on the calling thread, the share of the work that is done, from 0 to 1
   */
  public static TpchSchema generate(double scale, int threads, DoubleConsumer progress) {
    checkArgument(scale >= MIN_SCALE, "The TPC-H scale must be at least 0.0001, not %s", scale);
    long neededMegabytes = (long) (scale * BYTES_PER_SCALE + TEXT_POOL_BYTES) >> 20;
    long heapMegabytes = Runtime.getRuntime().maxMemory() >> 20;
    checkArgument(
        neededMegabytes < heapMegabytes,
        "TPC-H at scale %s needs %sMB of heap, and there are %sMB: raise -Xmx or lower the scale",
        scale,
        neededMegabytes,
        heapMegabytes);
    double textShare = TEXT_POOL_WORK / (TEXT_POOL_WORK + scale);
    Distributions words = Distributions.getDefaultDistributions();
    // The generator's default pool is static, and would stay in the heap for good.
    TextPool text =
        new TextPool(TEXT_POOL_BYTES, words, share -> progress.accept(textShare * share));
    List<TableGenerator<?>> generators = generators(scale, words, text);
    int allParts = generators.stream().mapToInt(TableGenerator::parts).sum();
    AtomicInteger partsDone = new AtomicInteger();
    Runnable onPart =
        () ->
            progress.accept(
                textShare + (1 - textShare) * partsDone.incrementAndGet() / (allParts + 1));
    ExecutorService pool =
        Executors.newFixedThreadPool(
            threads,
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat("dovetail-tpch-%d").build());
    try {
      ImmutableMap.Builder<String, Table> tables = ImmutableMap.builder();
      for (TableGenerator<?> generator : generators) {
        String name = generator.table().getTableName();
        MemoryTable table = generator.generate(pool, threads, onPart);
        table.setShares(TpchShare.of(name, scale, generator.parts()));
        tables.put(name, table);
      }
      progress.accept(1);
      return new TpchSchema(tables.buildOrThrow());
    } finally {
      pool.shutdownNow();
    }
  }

  /** The names of the tables, which are known before they are generated. */
  public static List<String> tableNames() {
    return TpchTable.getTables().stream().map(TpchTable::getTableName).toList();
  }

  static List<TableGenerator<?>> generators(double scale, Distributions words, TextPool text) {
    return List.of(
        new TableGenerator<>(
            TpchTable.REGION, 1, (part, parts) -> new RegionGenerator(words, text)),
        new TableGenerator<>(
            TpchTable.NATION, 1, (part, parts) -> new NationGenerator(words, text)),
        TableGenerator.of(
            TpchTable.SUPPLIER,
            scale * 10_000,
            (part, parts) -> new SupplierGenerator(scale, part, parts, words, text)),
        TableGenerator.of(
            TpchTable.CUSTOMER,
            scale * 150_000,
            (part, parts) -> new CustomerGenerator(scale, part, parts, words, text)),
        TableGenerator.of(
            TpchTable.PART,
            scale * 200_000,
            (part, parts) -> new PartGenerator(scale, part, parts, words, text)),
        TableGenerator.of(
            TpchTable.PART_SUPPLIER,
            scale * 800_000,
            (part, parts) -> new PartSupplierGenerator(scale, part, parts, text)),
        TableGenerator.of(
            TpchTable.ORDERS,
            scale * 1_500_000,
            (part, parts) -> new OrderGenerator(scale, part, parts, words, text)),
        TableGenerator.of(
            TpchTable.LINE_ITEM,
            scale * 6_000_000,
            (part, parts) -> new LineItemGenerator(scale, part, parts, words, text)));
  }

  @Override
  protected Map<String, Table> getTableMap() {
    return tables;
  }
}
