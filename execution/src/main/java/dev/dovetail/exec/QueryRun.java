package dev.dovetail.exec;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.flow.BatchStream;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Query;
import dev.dovetail.exec.flow.RowEnumerator;
import dev.dovetail.exec.flow.Scope;
import dev.dovetail.exec.memory.MemoryBudget;
import dev.dovetail.exec.memory.QueryMemory;
import dev.dovetail.exec.operator.CalciteSource;
import dev.dovetail.exec.operator.TableScan;
import dev.dovetail.exec.profile.NodeProfile;
import dev.dovetail.exec.profile.QueryProfile;
import dev.dovetail.exec.spill.Scratch;
import dev.dovetail.exec.table.FileOutput;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.physical.PhysicalNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.jspecify.annotations.Nullable;

/**
 * One run of a plan. Its result is read once, by one thread at a time, and that thread does its
 * share of the work. Any thread may cancel or close it, or ask how far it is.
 *
 * <p>Whatever fails, on whichever thread, is thrown to the reader. At the end of the rows, on a
 * failure, and on cancel or close, the run frees its memory, scratch files and sources.
 */
public final class QueryRun implements AutoCloseable {
  /** How long cancel and close wait for a reader that is busy, which then cleans up itself. */
  private static final int STOP_WAIT_MILLIS = 1000;

  private final Query query;
  private final Scope scope;
  private final Operator root;
  private final Backend.Writer writer;
  private final QueryProfile profile;
  private final ReentrantLock reading = new ReentrantLock();
  private final AtomicBoolean enumerated = new AtomicBoolean();
  private @Nullable BatchStream stream;
  private boolean released;
  private boolean complete;

  QueryRun(
      PhysicalNode plan,
      DataContext data,
      Options options,
      Scratch scratch,
      Backend backend,
      BooleanSupplier cancelledByHost) {
    CompiledPlan compiled =
        PlanCompiler.compile(
            plan,
            options.executors(),
            backend == Backend.LOCAL ? options.threads() : 1,
            options.runtimeFilterMode());
    Backend.Binding binding = backend.bind(compiled, options);
    QueryMemory memory = MemoryBudget.ofJvm().open(options.memLimit().orElse(Long.MAX_VALUE));
    this.root = binding.root();
    this.writer = binding.writer();
    this.scope = new Scope(cancelledByHost);
    this.scope.own(memory);
    this.query =
        new Query(
            data,
            options.threads(),
            options.executors(),
            memory,
            scratch,
            binding.exchanges(),
            compiled.sources(),
            compiled.profiles(),
            new ConcurrentHashMap<>(),
            new AtomicLong());
    Map<PhysicalNode, NodeProfile> nodes = new HashMap<>();
    compiled.numbers().forEach((node, number) -> nodes.put(node, compiled.profiles().get(number)));
    this.profile = new QueryProfile(plan, nodes, memory::peakBytes, scope.parallelTime());
  }

  /** The result as rows of Calcite's internal values. Closing the enumerator closes this run. */
  public Enumerable<@Nullable Object[]> rows() {
    return RowEnumerator.of(Result::new, root.types());
  }

  /** The result as batches, none of which is empty. Closing the enumerator closes this run. */
  public Enumerable<Batch> batches() {
    return new AbstractEnumerable<>() {
      @Override
      public Enumerator<Batch> enumerator() {
        return new Result();
      }
    };
  }

  /** Writes the result, with this run's memory and threads, and returns how many rows it has. */
  public long writeTo(FileOutput files) {
    checkState(!enumerated.getAndSet(true), "A run's result can be read only once");
    reading.lock();
    try {
      scope.check();
      profile.start();
      Context context = new Context(query, scope);
      OptionalLong written = writer.write(files, context);
      if (written.isPresent()) {
        return written.getAsLong();
      }
      stream = new BatchStream(context, root);
      return files.write(stream, context.reserve(), context.tasks(Long.MAX_VALUE));
    } catch (RuntimeException | Error e) {
      scope.fail(e);
      throw e;
    } finally {
      try {
        release();
      } finally {
        reading.unlock();
      }
    }
  }

  /** Stops the run. The reader gets a {@link CancellationException} with this message. */
  public void cancel(String reason) {
    scope.fail(new CancellationException(reason));
    close();
  }

  @Override
  public void close() {
    scope.stop();
    if (Uninterruptibles.tryLockUninterruptibly(reading, STOP_WAIT_MILLIS, TimeUnit.MILLISECONDS)) {
      try {
        release();
      } finally {
        reading.unlock();
      }
    }
  }

  public Progress progress() {
    List<OptionalLong> counts =
        query.sources().stream()
            .filter(source -> source instanceof TableScan || source instanceof CalciteSource)
            .map(
                source -> source instanceof TableScan scan ? scan.rowCount() : OptionalLong.empty())
            .toList();
    return new Progress(
        query.scannedRows().get(),
        counts.stream().allMatch(OptionalLong::isPresent)
            ? OptionalLong.of(counts.stream().mapToLong(OptionalLong::getAsLong).sum())
            : OptionalLong.empty(),
        query.scratch().writtenBytes());
  }

  /** What each node has done so far. It is complete once the run has ended or is closed. */
  public QueryProfile profile() {
    return profile;
  }

  private @Nullable Batch next() {
    reading.lock();
    boolean more = false;
    try {
      if (complete) {
        return null;
      }
      scope.check();
      if (stream == null) {
        profile.start();
        stream = new BatchStream(new Context(query, scope), root);
      }
      boolean moved = stream.moveNext();
      // A close that gave up waiting for this move has left the cleaning up to it.
      scope.check();
      more = moved;
      complete = !more;
      return more ? stream.current() : null;
    } catch (RuntimeException | Error e) {
      scope.fail(e);
      throw e;
    } finally {
      try {
        if (!more) {
          release();
        }
      } finally {
        reading.unlock();
      }
    }
  }

  private void release() {
    if (released) {
      return;
    }
    released = true;
    try {
      if (stream != null) {
        stream.close();
      }
    } finally {
      stream = null;
      scope.close();
      profile.stop();
    }
  }

  /** The one enumeration of the result. */
  private final class Result implements Enumerator<Batch> {
    private @Nullable Batch current;

    Result() {
      checkState(!enumerated.getAndSet(true), "A run's result can be read only once");
    }

    @Override
    public boolean moveNext() {
      current = next();
      return current != null;
    }

    @Override
    public Batch current() {
      if (current == null) {
        throw new NoSuchElementException();
      }
      return current;
    }

    @Override
    public void reset() {
      throw new UnsupportedOperationException("A run's result can be read only once");
    }

    @Override
    public void close() {
      QueryRun.this.close();
    }
  }
}
