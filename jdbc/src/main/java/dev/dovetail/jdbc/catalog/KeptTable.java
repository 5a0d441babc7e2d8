package dev.dovetail.jdbc.catalog;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.cancel.Caller;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.memory.MemoryBudget;
import dev.dovetail.exec.table.ColumnarTable;
import dev.dovetail.exec.table.MemoryTable;
import dev.dovetail.exec.table.Scan;
import dev.dovetail.exec.table.SplitSource;
import dev.dovetail.stats.ExactRowCount;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.Statistics;
import org.apache.calcite.schema.impl.AbstractTable;
import org.jspecify.annotations.Nullable;

/**
 * A table whose rows the catalog keeps, in a {@link RowFile}.
 *
 * <p>Its first use reads them into a {@link MemoryTable}, and later ones only what was appended
 * since. A table for which memory has no room is scanned from its file.
 */
public final class KeptTable extends AbstractTable
    implements ColumnarTable, ScannableTable, ExactRowCount {
  /** Past this much for all tables, a copy in memory would take room that queries need. */
  private static final long MAX_TABLE_BYTES = Runtime.getRuntime().maxMemory() / 3;

  private final RelDataType rowType;
  private final RowFile file;
  private final MemoryTable copy;
  private final Lock loading = new ReentrantLock();
  private volatile Definition.Kept committed;
  private long copiedBytes;
  private boolean isTooLarge;

  KeptTable(Path folder, Definition.Kept definition, RelDataType rowType) {
    this.rowType = rowType;
    this.file = new RowFile(folder.resolve(definition.file()), ColumnType.ofFields(rowType));
    this.copy = new MemoryTable(rowType);
    this.committed = definition;
  }

  /** Takes in a later definition, unless it is of another table or has lost rows. */
  boolean advanceTo(Definition later) {
    if (later instanceof Definition.Kept kept && isOf(kept) && kept.bytes() >= committed.bytes()) {
      committed = kept;
      return true;
    }
    return false;
  }

  boolean isOf(Definition definition) {
    return definition instanceof Definition.Kept kept && kept.file().equals(committed.file());
  }

  MemoryTable copy() {
    return copy;
  }

  /** Brings the copy up to date, and returns whether there is one. */
  private boolean load() {
    long end = committed.bytes();
    if (!isTooLarge && copiedBytes < end) {
      List<RowFile.Blocks> splits = file.splits(copiedBytes, end);
      try {
        isTooLarge = MemoryBudget.ofJvm().tableBytes() + end - copiedBytes > MAX_TABLE_BYTES;
        if (!isTooLarge) {
          copy.append(
              Linq4j.asEnumerable(Iterables.concat(Lists.transform(splits, file::batches))));
          copiedBytes = end;
        }
      } catch (DataException e) {
        // If it was not memory that failed, the scan of the file says so.
        isTooLarge = true;
      }
      if (isTooLarge) {
        copy.discard();
      }
    }
    return !isTooLarge;
  }

  @Override
  public SplitSource splits(Request request) {
    Supplier<SplitSource> splits =
        () -> load() ? copy.splits(request) : SplitSource.of(file.splits(0, committed.bytes()));
    return Caller.of(request.context()).call(() -> StopCheck.locked(loading, splits));
  }

  /** A query can be planned where the file is not. */
  @Override
  public @Nullable Object version() {
    return committed.bytes() == 0 || Files.exists(file.path())
        ? StopCheck.locked(loading, () -> List.of(load(), committed))
        : null;
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory typeFactory) {
    return typeFactory.copyType(rowType);
  }

  @Override
  public Statistic getStatistic() {
    return Statistics.of((double) exactRowCount(), List.of());
  }

  @Override
  public long exactRowCount() {
    return committed.rows();
  }

  /** A plan does not depend on whether its connection has a catalog. */
  @Override
  public String sourceName() {
    return copy.sourceName();
  }

  @Override
  public Enumerable<@Nullable Object[]> scan(DataContext context) {
    return Scan.all(this, file.types()).rows(context);
  }
}
