package dev.dovetail.connector.tpch;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import dev.dovetail.exec.table.ColumnarTable;
import dev.dovetail.exec.table.MemoryTable;
import dev.dovetail.exec.table.Shares;
import dev.dovetail.exec.table.Split;
import dev.dovetail.exec.table.SplitSource;
import io.trino.tpch.Distributions;
import io.trino.tpch.TextPool;
import io.trino.tpch.TpchTable;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.impl.AbstractTable;
import org.jspecify.annotations.Nullable;

/**
 * Some parts of a generated table, which another process generates for itself. It keeps them, and
 * the text that comments are cut from, for as long as its heap has room.
 */
final class TpchShare extends AbstractTable implements ColumnarTable, Serializable {
  private static final long serialVersionUID = 1L;

  private static final LoadingCache<Distributions, TextPool> TEXT =
      CacheBuilder.newBuilder()
          .softValues()
          .build(CacheLoader.from(words -> new TextPool(TpchSchema.TEXT_POOL_BYTES, words)));

  private static final LoadingCache<Part, MemoryTable> PARTS =
      CacheBuilder.newBuilder().softValues().build(CacheLoader.from(TpchShare::generate));

  private record Part(String table, double scale, int number) {}

  private final String table;
  private final double scale;
  private final List<Integer> parts;

  private TpchShare(String table, double scale, List<Integer> parts) {
    this.table = table;
    this.scale = scale;
    this.parts = List.copyOf(parts);
  }

  /** How a table of so many parts is shared out. */
  static IntFunction<List<ColumnarTable>> of(String table, double scale, int parts) {
    List<Integer> all = IntStream.rangeClosed(1, parts).boxed().toList();
    return count ->
        IntStream.range(0, count)
            .<ColumnarTable>mapToObj(i -> new TpchShare(table, scale, Shares.run(all, i, count)))
            .toList();
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory typeFactory) {
    return TableGenerator.rowType(TpchTable.getTable(table), typeFactory);
  }

  @Override
  public String sourceName() {
    return "MEMORY";
  }

  @Override
  public SplitSource splits(Request request) {
    return new SplitSource() {
      private final Iterator<Integer> remaining = parts.iterator();
      private SplitSource current = SplitSource.of(List.of());
      private volatile boolean closed;

      @Override
      public synchronized @Nullable Split next() {
        Split split = current.next();
        while (split == null && remaining.hasNext() && !closed) {
          current = PARTS.getUnchecked(new Part(table, scale, remaining.next())).splits(request);
          split = current.next();
        }
        return closed ? null : split;
      }

      @Override
      public void close() {
        closed = true;
      }
    };
  }

  private static MemoryTable generate(Part part) {
    Distributions words = Distributions.getDefaultDistributions();
    return TpchSchema.generators(part.scale, words, TEXT.getUnchecked(words)).stream()
        .filter(generator -> generator.table().getTableName().equals(part.table))
        .findFirst()
        .orElseThrow()
        .generatePart(part.number);
  }
}
