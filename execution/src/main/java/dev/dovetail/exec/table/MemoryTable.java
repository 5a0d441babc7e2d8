package dev.dovetail.exec.table;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.memory.MemoryBudget;
import dev.dovetail.stats.ExactRowCount;
import dev.dovetail.stats.TableStatistics;
import java.lang.ref.Cleaner;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.Statistics;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * A table in the heap, in row groups of one batch each, which scans hand out without copying.
 *
 * <p>An append is atomic: it builds a new list of row groups and publishes it at the end. A scan
 * keeps the list that it started with.
 *
 * <p>The rows count in the {@link MemoryBudget} until the table is released, or is garbage.
 */
public final class MemoryTable extends AbstractTable
    implements ColumnarTable, ScannableTable, ExactRowCount {
  private static final Cleaner CLEANER = Cleaner.create();

  /**
   * The most text of one column in a row group, unless one value is longer. In a small heap, the G1
   * collector gives whole regions to an array of half a megabyte or more, and never moves it. A
   * table of such arrays takes up to twice what is counted, and leaves no gap for a large one.
   */
  private static final int MAX_TEXT_BYTES = 510 << 10;

  /** The first row groups are smaller, so that threads can share a small table. */
  private static final int SMALL_GROUPS = 32;

  private static final Contents DISCARDED = new Contents(List.of(), 0, 0);

  private final RelDataType rowType;
  private final List<ColumnType> types;
  private final List<ColumnEncoder> encoders;
  private final Lock appending = new ReentrantLock();
  private final Account account;
  private volatile Contents contents = new Contents(List.of(), 0, 0);
  private volatile @Nullable TableStatistics statistics;

  private volatile IntFunction<List<ColumnarTable>> shares = count -> List.of();

  private record Contents(List<RowGroup> groups, long rowCount, long bytes) {}

  /** The table's bytes in the budget. */
  private static final class Account {
    private final MemoryBudget budget;
    private long bytes;
    private boolean closed;

    Account(MemoryBudget budget) {
      this.budget = budget;
    }

    synchronized void set(long total) {
      if (!closed) {
        budget.addTableBytes(total - bytes);
        bytes = total;
      }
    }

    synchronized void shrinkTo(long total) {
      set(Math.min(total, bytes));
    }

    synchronized void close() {
      set(0);
      closed = true;
    }
  }

  /** Creates an empty table. */
  public MemoryTable(RelDataType row) {
    this(row, MemoryBudget.ofJvm());
  }

  MemoryTable(RelDataType row, MemoryBudget budget) {
    this.account = new Account(budget);
    this.rowType = row;
    this.types = ColumnType.ofFields(row);
    this.encoders = Stream.generate(ColumnEncoder::new).limit(types.size()).toList();
    CLEANER.register(this, account::close);
  }

  /**
   * Adds the rows of batches whose columns have this table's types; or none of them, if the batches
   * fail to come, do not fit in memory, or one has a NULL where none is allowed.
   *
   * @return the number of rows added
   */
  public long append(Enumerable<Batch> batches) {
    return StopCheck.locked(
        appending,
        () -> {
          Contents before = contents();
          long bytesBefore = before.bytes + dictionaryBytes();
          try (Enumerator<Batch> input = batches.enumerator()) {
            Appender appender = new Appender(before);
            while (input.moveNext()) {
              appender.add(input.current());
            }
            contents = appender.finish();
          } catch (RuntimeException | Error e) {
            if (contents == before) {
              encoders.forEach(ColumnEncoder::rollBack);
              account.shrinkTo(bytesBefore);
            }
            throw e;
          } finally {
            encoders.forEach(ColumnEncoder::commit);
          }
          shares = count -> List.of();
          return contents.rowCount - before.rowCount;
        });
  }

  /** Takes the rows out of the budget, for a table that is dropped. Running scans can finish. */
  public void release() {
    account.close();
  }

  /** Lets go of the rows of a dropped table, to which an old plan or result may still lead. */
  public void discard() {
    release();
    contents = DISCARDED;
    encoders.forEach(ColumnEncoder::discard);
  }

  private Contents contents() {
    Contents present = contents;
    if (present == DISCARDED) {
      throw new DataException("The table was dropped");
    }
    return present;
  }

  /**
   * Sets the statistics that this table offers, through {@code unwrap}, when a catalog has none.
   */
  public void setStatistics(TableStatistics statistics) {
    this.statistics = statistics;
  }

  /** Says how other processes can make the present rows for themselves. An append undoes it. */
  public void setShares(IntFunction<List<ColumnarTable>> shares) {
    this.shares = shares;
  }

  @Override
  public List<ColumnarTable> shares(int count) {
    return shares.apply(count);
  }

  @Override
  public <C> @Nullable C unwrap(Class<C> wanted) {
    return wanted == TableStatistics.class ? wanted.cast(statistics) : super.unwrap(wanted);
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
    return contents.rowCount;
  }

  /** Rows are only ever added. */
  @Override
  public Object version() {
    return contents().rowCount;
  }

  @Override
  public String sourceName() {
    return "MEMORY";
  }

  @Override
  public SplitSource splits(Request request) {
    return RowGroup.splits(contents().groups, request.columns().toArray());
  }

  @Override
  public Enumerable<@Nullable Object[]> scan(DataContext context) {
    return Scan.all(this, types).rows(context);
  }

  private RowGroup store(Batch rows) {
    Vector[] stored = new Vector[types.size()];
    Arrays.setAll(stored, i -> encoders.get(i).encode(rows.column(i).withoutEmptyMask()));
    checkNulls(stored, rowType);
    return RowGroup.of(new Batch(stored, rows.size()));
  }

  /** Refuses a NULL in a column that is NOT NULL. */
  public static void checkNulls(Vector[] columns, RelDataType rowType) {
    for (RelDataTypeField field : rowType.getFieldList()) {
      if (!field.getType().isNullable()
          && columns[field.getIndex()].withoutEmptyMask().nulls() != null) {
        throw new DataException(
            "Column '" + field.getName() + "' is NOT NULL, and cannot take a NULL");
      }
    }
  }

  private long dictionaryBytes() {
    return encoders.stream().mapToLong(ColumnEncoder::byteSize).sum();
  }

  /** The contents that one append is making. */
  private final class Appender {
    private final List<RowGroup> groups;
    private final List<Batch> pending = new ArrayList<>();
    private final long[] pendingText = new long[types.size()];
    private int pendingRows;
    private long pendingBytes;
    private long rowCount;
    private long bytes;
    private long dictionariesAtUpdate = dictionaryBytes();

    Appender(Contents before) {
      groups = new ArrayList<>(before.groups);
      rowCount = before.rowCount;
      bytes = before.bytes;
      if (!groups.isEmpty() && Util.last(groups).rowCount() < groupRows(groups.size() - 1)) {
        RowGroup last = groups.remove(groups.size() - 1);
        rowCount -= last.rowCount();
        bytes -= last.byteSize();
        add(last.rows());
      }
    }

    void add(Batch batch) {
      for (int from = 0; from < batch.size(); ) {
        int groupRows = groupRows(groups.size());
        int to = Math.min(batch.cut(from, Batch.MAX_BYTES), from + groupRows - pendingRows);
        int fitting = fittingEnd(batch, from, to);
        if (fitting > from) {
          hold(batch.slice(from, fitting).compact());
        }
        if (fitting < to || pendingRows == groupRows || pendingBytes >= Batch.MAX_BYTES) {
          flush();
        }
        from = fitting;
      }
    }

    private int groupRows(int index) {
      return index < SMALL_GROUPS
          ? Batch.maxRows(types.size())
          : Batch.scanRowsOf((long) Long.BYTES * types.size(), Batch.MAX_BYTES);
    }

    /** Returns the end of those rows whose texts fit beside the pending ones. */
    private int fittingEnd(Batch batch, int from, int to) {
      int end = to;
      for (int i = 0; i < pendingText.length; i++) {
        if (batch.column(i) instanceof TextVector) {
          Batch text = batch.project(new int[] {i});
          long room = MAX_TEXT_BYTES - pendingText[i];
          end = text.flatBytes(from) > room ? from : Math.min(end, text.cut(from, room));
        }
      }
      return pendingRows == 0 ? Math.max(end, from + 1) : end;
    }

    private void hold(Batch part) {
      pending.add(part);
      pendingRows += part.size();
      pendingBytes += part.flatBytes();
      for (int i = 0; i < pendingText.length; i++) {
        pendingText[i] += part.column(i).variableBytes(null, part.size());
      }
    }

    Contents finish() {
      if (pendingRows > 0) {
        flush();
      }
      groups.replaceAll(this::update);
      count(0);
      return new Contents(List.copyOf(groups), rowCount, bytes);
    }

    private void flush() {
      RowGroup group = store(Batch.concat(types, pending));
      pending.clear();
      pendingRows = 0;
      pendingBytes = 0;
      Arrays.fill(pendingText, 0);
      groups.add(group);
      rowCount += group.rowCount();
      count(group.byteSize());
      // Earlier groups keep alive what a dictionary has outgrown or given up, and none counts that.
      long dictionaries = dictionaryBytes();
      if (dictionaries > 2 * dictionariesAtUpdate || dictionaries < dictionariesAtUpdate) {
        groups.replaceAll(this::update);
        dictionariesAtUpdate = dictionaries;
      }
    }

    /** A column that has outgrown its dictionary gets its texts back, which may be far larger. */
    private RowGroup update(RowGroup group) {
      Vector[] stored = group.rows().columns();
      Vector[] updated = new Vector[stored.length];
      long more = 0;
      for (int i = 0; i < stored.length; i++) {
        updated[i] = encoders.get(i).update(stored[i]);
        more += updated[i] == stored[i] ? 0 : updated[i].byteSize() - stored[i].byteSize();
      }
      if (more != 0) {
        StopCheck.current().run();
        count(more);
      }
      return group.withColumns(updated);
    }

    private void count(long more) {
      bytes += more;
      account.set(bytes + dictionaryBytes());
    }
  }
}
