package dev.dovetail.exec.flow;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.filter.AppliedFilter;
import dev.dovetail.exec.filter.KeyFilter;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.exec.profile.NodeProfile;
import dev.dovetail.exec.spill.SpillFile;
import dev.dovetail.exec.spill.Stash;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.jspecify.annotations.Nullable;

/** What one running operator may use: threads, memory, scratch files and its profile. */
public final class Context {
  /** A helper takes about as long to wake as this many rows take to handle. */
  private static final int MIN_ROWS_PER_THREAD = 2 * Batch.TARGET_ROWS;

  /** Threads that share arrays take cache lines from each other, which fewer rows do not repay. */
  private static final int MIN_ROWS_PER_SHARING_THREAD = 16 * Batch.TARGET_ROWS;

  private final Query query;
  private final Scope scope;
  private final NodeProfile profile;

  /** A context for the consumer of a query, which has no profile worth reading. */
  public Context(Query query, Scope scope) {
    this(query, scope, new NodeProfile(1));
  }

  private Context(Query query, Scope scope, NodeProfile profile) {
    this.query = query;
    this.scope = scope;
    this.profile = profile;
  }

  public Query query() {
    return query;
  }

  public DataContext data() {
    return query.data();
  }

  public Scope scope() {
    return scope;
  }

  public NodeProfile profile() {
    return profile;
  }

  /** Throws if the query has failed or was cancelled, or these rows are no longer wanted. */
  public void check() {
    scope.check();
  }

  /** This context in a scope of its own, which can be stopped and closed alone. */
  public Context nested() {
    return new Context(query, scope.child(), profile);
  }

  /** This context for lanes that pass on rows which were counted already. */
  public Context unprofiled() {
    return new Context(query, scope, new NodeProfile(query.executors()));
  }

  /** This context for work that gets only some of the threads. */
  public Context onThreads(int threads) {
    return new Context(query.onThreads(threads), scope, profile);
  }

  /** This context in the scope of the whole query. */
  public Context outermost() {
    return new Context(query, scope.outermost(), profile);
  }

  /** A flow that is made when it is first read, and frees all that it took when it ends. */
  public Flow inOwnScope(Function<Context, Flow> run) {
    return Flow.NONE.then(
        () -> {
          Context own = nested();
          return run.apply(own).atEnd(own.scope::close);
        });
  }

  /** Starts an input of this operator. */
  public Flow start(Operator input) {
    NodeProfile inputProfile = query.profiles().get(input.node());
    Flow flow = input.start(new Context(query, scope, inputProfile));
    return () -> {
      scope.check();
      Pipeline pipeline = flow.next();
      if (pipeline == null) {
        inputProfile.finish();
      }
      return pipeline;
    };
  }

  /** A leaf's runtime filters, for one thread to apply from when each is published. */
  public List<AppliedFilter> filters(List<Source.FilterUse> uses) {
    List<AppliedFilter> applied = new ArrayList<>();
    for (Source.FilterUse use : uses) {
      applied.add(new AppliedFilter(query.filters(), use.id(), use.column(), profile));
    }
    return applied;
  }

  /** Gives a filter to the leaves that use it, until this scope ends. */
  public void publish(int id, KeyFilter filter) {
    query.filters().put(id, filter);
    scope.own(() -> query.filters().remove(id));
  }

  /** An empty reservation, which is returned with the scope at the latest. */
  public Reservation reserve() {
    return scope.own(query.memory().reserve(profile::addMemory));
  }

  /** A scratch file, which is removed with the scope at the latest. */
  public SpillFile spillFile() {
    return scope.own(query.scratch().newFile(profile::addSpilled));
  }

  /** A place to keep batches, which is emptied with the scope at the latest. */
  public Stash stash() {
    return new Stash(reserve(), spillFile());
  }

  /** Runs tasks of this operator that handle {@code rows} rows in all, and waits for them. */
  public void parallel(long rows, int tasks, IntConsumer task) {
    subtasks(rows, tasks, index -> timed(() -> task.accept(index)));
  }

  /** As {@link #parallel}, for the parts of a task whose time is being counted already. */
  public void subtasks(long rows, int tasks, IntConsumer task) {
    Workers.run(scope, threadsFor(rows), tasks, task);
  }

  /** The threads for passes over arrays of so many rows, whose time is being counted already. */
  public Tasks tasks(long rows) {
    int threads = (int) Math.max(1, Math.min(query.threads(), rows / MIN_ROWS_PER_SHARING_THREAD));
    return new Tasks() {
      @Override
      public int threads() {
        return threads;
      }

      @Override
      public void run(int count, IntConsumer task) {
        Workers.run(scope, threads, count, task);
      }
    };
  }

  /** Does work that all lanes need, in one of them, and on the threads of those that wait. */
  public <T extends @Nullable Object> T exclusively(ReentrantLock lock, Supplier<T> work) {
    Workers.lock(scope, lock);
    try {
      return work.get();
    } finally {
      lock.unlock();
    }
  }

  /**
   * Offers a helper some work on so many rows, and goes on without waiting. It may never be done,
   * and may use only what the scope owns already.
   *
   * @return what waits for the work if it has begun, and otherwise withdraws it
   */
  public Runnable meanwhile(long rows, Runnable work) {
    if (query.threads() == 1 || rows < MIN_ROWS_PER_THREAD) {
      return () -> {};
    }
    Errand errand = scope.own(new Errand(scope, () -> timed(work)));
    Workers.submit(errand);
    return errand::await;
  }

  /** How many threads are worth waking for so many rows. */
  public int threadsFor(long rows) {
    return (int) Math.max(1, Math.min(query.threads(), rows / MIN_ROWS_PER_THREAD));
  }

  /** Counts work that is done outside a lane towards this operator's time. */
  public void timed(Runnable work) {
    long start = System.nanoTime();
    work.run();
    profile.addNanos(System.nanoTime() - start);
  }

  /** Runs an input to its end, into one sink for each thread, and returns the sinks. */
  public <S extends Sink> List<S> drain(Operator input, Supplier<S> newSink) {
    return new PipelineDriver<>(this, newSink).run(start(input));
  }
}
