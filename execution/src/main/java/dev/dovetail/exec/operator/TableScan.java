package dev.dovetail.exec.operator;

import dev.dovetail.exec.adapter.BatchTable;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Pipeline;
import dev.dovetail.exec.flow.ReadAhead;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.table.ColumnarTable;
import dev.dovetail.exec.table.Scan;
import dev.dovetail.exec.table.ScanReader;
import dev.dovetail.exec.table.Split;
import dev.dovetail.exec.table.SplitSource;
import dev.dovetail.planner.physical.Bucketing;
import dev.dovetail.planner.physical.PhysicalScan;
import dev.dovetail.stats.ExactRowCount;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.apache.calcite.schema.Table;
import org.jspecify.annotations.Nullable;

/**
 * Scans a table. Its splits are the morsels, and are dealt to the executors in turn, or by their
 * buckets.
 */
public final class TableScan implements Source {
  private static final int PROGRESS_ROWS = 16 * Batch.TARGET_ROWS;

  private final Scan scan;
  private final Table table;
  private final boolean keepsOrder;
  private final @Nullable Bucketing bucketing;

  /** With {@code keepsOrder}, one lane gives the rows as the table does. */
  public TableScan(PhysicalScan node, boolean keepsOrder) {
    this.keepsOrder = keepsOrder;
    this.bucketing = node.bucketing().orElse(null);
    this.scan = Scan.of(node);
    this.table = node.getTable().unwrapOrThrow(Table.class);
  }

  /** A scan of one of the {@link #shares}, in the process that it was sent to. */
  public TableScan(Scan share) {
    this.scan = share;
    this.table = share.table();
    this.keepsOrder = false;
    this.bucketing = null;
  }

  /**
   * This scan in {@code count} parts for other processes, or none if they cannot read the table.
   */
  public List<Scan> shares(int count) {
    return scan.shares(count, bucketing);
  }

  /** Whether the plan counts on each bucket's being in the share of its number. */
  public boolean isBucketed() {
    return bucketing != null;
  }

  /** How many rows the table holds, if it knows. */
  public OptionalLong rowCount() {
    return table instanceof ExactRowCount counted
        ? OptionalLong.of(counted.exactRowCount())
        : OptionalLong.empty();
  }

  @Override
  public Flow start(Context context, List<Operator> inputs, List<FilterUse> filters) {
    return Flow.of(
        () -> {
          SplitSource splits =
              table instanceof ColumnarTable || table instanceof BatchTable
                  ? context.scope().own(scan.open(context.data()))
                  : readAhead(context);
          AtomicInteger dealt = new AtomicInteger();
          return new Pipeline(
              keepsOrder ? 1 : context.threadsFor(rowCount().orElse(Long.MAX_VALUE)),
              () -> new ScanLane(context, splits, dealt, filters));
        });
  }

  private SplitSource readAhead(Context context) {
    ReadAhead<Split> ahead =
        ReadAhead.start(
            context,
            (data, consumer) -> {
              try (SplitSource splits = scan.open(data)) {
                for (Split split = splits.next(); split != null; split = splits.next()) {
                  consumer.accept(split);
                }
              }
            });
    return new SplitSource() {
      @Override
      public @Nullable Split next() {
        return ahead.next();
      }

      @Override
      public void close() {
        ahead.close();
      }
    };
  }

  /** One thread's share of the scan. */
  private final class ScanLane extends Lane {
    private final ScanReader reader;
    private final @Nullable Coalescer coalescer;
    private long counted;

    ScanLane(Context context, SplitSource splits, AtomicInteger dealt, List<FilterUse> uses) {
      super(context);
      SplitSource dealing =
          new SplitSource() {
            @Override
            public @Nullable Split next() {
              return next(split -> false);
            }

            @Override
            public @Nullable Split next(Predicate<Split> skips) {
              Split split =
                  splits.next(
                      candidate -> {
                        context.check();
                        return skips.test(candidate);
                      });
              if (split != null && context.query().executors() > 1) {
                int place = bucketing == null ? dealt.getAndIncrement() : split.bucket(bucketing);
                moveTo(Math.floorMod(place, context.query().executors()));
              }
              return split;
            }

            @Override
            public void prefetch() {
              splits.prefetch();
            }

            @Override
            public void close() {
              splits.close();
            }
          };
      reader = scan.reader(dealing, context.filters(uses), context.data());
      // A batch is on one executor, and an adapter may keep its next rows waiting.
      boolean coalesces =
          context.query().executors() == 1
              && table instanceof ColumnarTable
              && (scan.hasPredicates() || !uses.isEmpty());
      coalescer = coalesces ? new Coalescer(scan.types(), this::read) : null;
    }

    @Override
    protected @Nullable Batch produce() {
      return coalescer == null ? read() : coalescer.next();
    }

    private @Nullable Batch read() {
      context.check();
      Batch batch = reader.next();
      // Only a columnar table is read fast enough for threads to fight over the counter.
      if (reader.rowsRead() - counted >= PROGRESS_ROWS || !(table instanceof ColumnarTable)) {
        count();
      }
      return batch;
    }

    @Override
    public void close() {
      count();
      super.close();
      reader.close();
    }

    private void count() {
      context.query().scannedRows().addAndGet(reader.rowsRead() - counted);
      counted = reader.rowsRead();
    }
  }
}
