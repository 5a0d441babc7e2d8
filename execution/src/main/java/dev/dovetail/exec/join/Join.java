package dev.dovetail.exec.join;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import dev.dovetail.collect.Each;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.filter.KeyFilter;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.exec.spill.Chunk;
import dev.dovetail.planner.physical.JoinKey;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Joins a streaming probe side to a build side.
 *
 * <p>The build side is read first, whole, and publishes its runtime filters; only then does the
 * probe side start, unless a {@link BackwardFilters} finds that the other way round is better. If
 * the build side fits in memory it becomes one {@link JoinTable} for each executor, or one for all
 * if it was broadcast, and a {@link Prober} runs in every lane of the probe side; a small one is a
 * {@link PendingTable}. If it does not fit, {@link SpilledJoin} runs the same tables and probers
 * over parts of it.
 *
 * <p>In a join without keys all build rows share the one empty key. Unless its algorithm has a
 * {@link JoinIndex}, that is a nested loop, which {@link SpilledLoop} runs if they do not fit.
 *
 * @param partitioned whether each executor has its own share of the build side
 * @param backward when to look at the probe side first, or null for never
 */
public record Join(
    int node,
    Operator probe,
    Operator build,
    JoinSpec spec,
    boolean partitioned,
    List<PublishedFilter> filters,
    @Nullable Backward backward)
    implements Operator {

  /** The part of the join's memory that a runtime filter may take. */
  private static final int FILTER_MEMORY_DIVISOR = 8;

  /** The part of the threads that make filters beside a table, which is that much more work. */
  private static final int FILTER_THREADS_DIVISOR = 4;

  /**
   * The part of its memory that making a table may go on holding while the probe side's own joins
   * build.
   */
  private static final int PENDING_MEMORY_DIVISOR = 8;

  /**
   * A runtime filter on the key with an index.
   *
   * @param maxHashedKeys the most keys for which a Bloom filter repays its making
   */
  public record PublishedFilter(int id, int key, long maxHashedKeys) implements Serializable {
    public PublishedFilter(int id, int key) {
      this(id, key, Long.MAX_VALUE);
    }
  }

  /**
   * When a {@link BackwardFilters} is tried.
   *
   * @param buildRowsFirst how many build rows are read before it
   * @param buildRowsExpected how many the build side is then taken to have
   * @param pausesBuild whether the build side may be left open for further turns
   * @param filters what the probe side publishes if it ends first
   */
  public record Backward(
      long buildRowsFirst,
      long buildRowsExpected,
      boolean pausesBuild,
      List<PublishedFilter> filters)
      implements Serializable {}

  @Override
  public List<ColumnType> types() {
    return spec.outputTypes();
  }

  @Override
  public Flow start(Context context) {
    return context.inOwnScope(this::run);
  }

  private Flow run(Context context) {
    BuildSide side = new BuildSide(context, spec, build);
    BackwardFilters readAhead =
        backward == null ? null : BackwardFilters.attempt(context, this, backward, side);
    if ((readAhead != null && readAhead.isEmpty()) || side.finish().rulesOutEveryRow()) {
      return Flow.NONE;
    }
    Flow probeRows = readAhead == null ? context.start(probe) : readAhead.all();
    List<PublishedFilter> wanted = readAhead != null && readAhead.hasEnded() ? List.of() : filters;
    List<Chunk> chunks = side.chunks();
    long rows = Chunk.rows(chunks);
    long filterBytes = side.memory().allowance() / FILTER_MEMORY_DIVISOR;
    Reservation filterMemory = context.reserve();
    JoinPartitions spilled = side.spilled();
    Consumer<Context> publish =
        on ->
            make(
                on,
                rows,
                wanted.size(),
                i -> publish(on, wanted.get(i), side, filterBytes, filterMemory));
    // A right semi or anti join gives no row before its probe side ends, whichever way it is run.
    if (spilled != null
        && spec.keys().isEmpty()
        && spec.indexing() == null
        && spec.kind().outputsProbe()) {
      return new SpilledLoop(context, spec, chunks).join(probeRows);
    } else if (spilled != null) {
      // A filter is worth reading the scratch file for only if it can have a byte for each key.
      if (rows <= filterBytes) {
        publish.accept(context);
      }
      return new SpilledJoin(context, spec, side.memory()).join(spilled, probeRows);
    }
    List<List<Chunk>> shares = shares(chunks, context.query().executors());
    Reservation memory = side.memory();
    if (shares.size() == 1
        && context.tasks(rows).threads() == 1
        && memory.bytes() <= memory.allowance() / PENDING_MEMORY_DIVISOR) {
      PendingTable table =
          new PendingTable(
              context,
              spec,
              rows,
              () -> holding(memory, JoinTable.of(context, spec, chunks)).get(0));
      publish.accept(context);
      return probeRows
          .map(table::probeLane)
          .then(() -> BuildRows.of(context, spec, List.of(table.get().forProbe(0))));
    }
    JoinTable[] tables = new JoinTable[shares.size()];
    Supplier<JoinTable> empty = Suppliers.memoize(() -> JoinTable.of(context, spec, List.of()));
    IntConsumer makeTable =
        i ->
            tables[i] =
                shares.get(i).isEmpty() ? empty.get() : JoinTable.of(context, spec, shares.get(i));
    int filterThreads = Math.max(1, context.query().threads() / FILTER_THREADS_DIVISOR);
    context.subtasks(
        wanted.isEmpty() ? 0 : rows,
        2,
        task -> {
          if (task == 0) {
            make(context, rows, tables.length, makeTable);
          } else {
            publish.accept(context.onThreads(filterThreads));
          }
        });
    List<JoinTable> all = holding(memory, tables);
    List<SlotOrder> probed = Each.map(all, table -> new SlotOrder(context, table));
    Tables byOwner = (owner, size) -> probed.get(partitioned ? owner : 0).forProbe(size);
    return probeRows
        .map(lane -> probeLane(context, spec, lane, byOwner))
        .then(() -> BuildRows.of(context, spec, all));
  }

  /** Reserves what some tables hold, in place of what making them took. */
  private static List<JoinTable> holding(Reservation memory, JoinTable... tables) {
    memory.close();
    for (JoinTable table : tables) {
      memory.grow(table.byteSize());
    }
    return List.of(tables);
  }

  /** Makes tables or filters: in turn if each keeps all threads busy, or else side by side. */
  private void make(Context context, long rows, int count, IntConsumer task) {
    long tableRows = rows / (partitioned ? context.query().executors() : 1);
    if (context.tasks(tableRows).threads() == context.query().threads()) {
      context.timed(() -> Tasks.SERIAL.run(count, task));
    } else {
      context.parallel(rows, count, task);
    }
  }

  private List<List<Chunk>> shares(List<Chunk> chunks, int executors) {
    if (!partitioned || executors == 1) {
      return List.of(chunks);
    }
    List<List<Chunk>> shares = new ArrayList<>();
    for (int executor = 0; executor < executors; executor++) {
      shares.add(new ArrayList<>());
    }
    chunks.forEach(chunk -> shares.get(chunk.read().executor()).add(chunk));
    return shares;
  }

  private void publish(
      Context context, PublishedFilter use, BuildSide side, long maxBytes, Reservation memory) {
    List<Chunk> chunks = side.chunks();
    JoinSpec.Key key = spec.keys().get(use.key());
    List<Vector> keys =
        Lists.transform(
            chunks,
            chunk -> {
              context.check();
              return chunk.read().batch().column(key.build());
            });
    KeyFilter filter =
        KeyFilter.of(
            spec.buildTypes().get(key.build()),
            keys,
            key.nulls() == JoinKey.Nulls.MATCH,
            maxBytes,
            side.spilled() != null || Chunk.rows(chunks) <= use.maxHashedKeys(),
            context.tasks(Chunk.rows(chunks)));
    memory.grow(filter.byteSize());
    context.publish(use.id(), filter);
  }

  /** Finds the table for so many probe rows, whose keys one executor owns. */
  interface Tables {
    JoinTable find(int owner, int rows);
  }

  /** Probes each batch in the table of the executor that owns its keys. */
  static Lane probeLane(Context context, JoinSpec spec, Lane input, Tables tables) {
    return new ProbeLane(context, spec, input) {
      @Override
      boolean advance() {
        Batch batch = pull();
        if (batch != null && batch.size() > 0) {
          prober.start(tables.find(input.keyOwner(), batch.size()), batch);
        }
        return batch != null;
      }
    };
  }
}
