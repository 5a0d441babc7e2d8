package dev.dovetail.exec;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.dovetail.exec.memory.MemoryBudget;
import dev.dovetail.exec.spill.Scratch;
import dev.dovetail.planner.Planner;
import dev.dovetail.planner.PlannerContext;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.sql.SqlTranslator;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.tools.Frameworks;

/**
 * Plans and runs SQL over tables of a key {@code k} and a text {@code s}, made as they are read.
 */
final class Fixture {
  final SchemaPlus schema = Frameworks.createRootSchema(false);

  /** How many enumerators of the tables are open. */
  final AtomicInteger open = new AtomicInteger();

  final AtomicLong rowsRead = new AtomicLong();

  Fixture with(String name, long rows, LongFunction<Long> key) {
    schema.add(name, new Generated(rows, key));
    return this;
  }

  /** Options from pairs of a name and a value. */
  static Options options(String... settings) {
    Options options = Options.DEFAULT.with("THREADS", "3");
    for (int i = 0; i < settings.length; i += 2) {
      options = options.with(settings[i], settings[i + 1]);
    }
    return options;
  }

  PhysicalNode plan(String sql, Options options) {
    return Planner.plan(SqlTranslator.translate(sql, schema).rel(), PlannerContext.of(options))
        .root();
  }

  QueryRun start(String sql, String... settings) {
    return Executor.start(
        plan(sql, options(settings)), DataContexts.EMPTY, options(settings), null);
  }

  QueryRun start(String sql, Scratch scratch, String... settings) {
    return new QueryRun(
        plan(sql, options(settings)),
        DataContexts.EMPTY,
        options(settings),
        scratch,
        Backend.LOCAL,
        () -> false);
  }

  static List<String> lines(QueryRun run) {
    return run.rows().select(Arrays::toString).toList();
  }

  void assertAllFreed() {
    assertThat("reserved bytes", MemoryBudget.ofJvm().usedBytes(), is(0L));
    assertThat("open sources", open.get(), is(0));
  }

  private final class Generated extends AbstractTable implements ScannableTable {
    private final long rows;
    private final LongFunction<Long> key;

    Generated(long rows, LongFunction<Long> key) {
      this.rows = rows;
      this.key = key;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types
          .builder()
          .add("k", SqlTypeName.BIGINT)
          .nullable(true)
          .add("s", SqlTypeName.VARCHAR)
          .build();
    }

    @Override
    public Enumerable<Object[]> scan(DataContext data) {
      return new AbstractEnumerable<>() {
        @Override
        public Enumerator<Object[]> enumerator() {
          open.incrementAndGet();
          return new Rows();
        }
      };
    }

    private final class Rows implements Enumerator<Object[]> {
      private final Thread opener = Thread.currentThread();
      private long next;
      private Object[] row;

      @Override
      public boolean moveNext() {
        if (next == rows) {
          return false;
        }
        rowsRead.incrementAndGet();
        row = new Object[] {key.apply(next), "row-" + next++};
        return true;
      }

      @Override
      public Object[] current() {
        return row;
      }

      @Override
      public void reset() {
        next = 0;
      }

      @Override
      public void close() {
        // A source that is closed by another thread than opened it counts as left open.
        open.addAndGet(Thread.currentThread() == opener ? -1 : 0);
      }
    }
  }
}
