package dev.dovetail.spark;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.spill.SpillException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.FutureAction;
import org.apache.spark.HashPartitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.storage.StorageLevel;
import scala.concurrent.ExecutionContext;
import scala.reflect.ClassTag;
import scala.runtime.BoxedUnit;

/**
 * The Spark jobs of one attempt at a part of a query, and all that they leave on the cluster. Any
 * thread may add one. Closing, from any thread, stops them and frees the rest.
 */
final class Jobs implements AutoCloseable {
  private static final Duration CLUSTER_CHECK_PERIOD = Duration.ofSeconds(1);

  /** How long a job waits while the application has no executor at all. */
  private static final Duration NO_EXECUTOR_TIMEOUT = Duration.ofMinutes(2);

  private static final Duration CANCEL_TIMEOUT = Duration.ofSeconds(10);

  private final SparkContext spark;
  private final Ledger ledger;
  private final List<Jobs> suppliers = new ArrayList<>();
  private final List<Runnable> cleanups = new ArrayList<>();
  private final Map<FutureAction<?>, CountDownLatch> running = new ConcurrentHashMap<>();
  private boolean closed;

  Jobs(SparkContext spark) {
    this.spark = spark;
    this.ledger = new Ledger(spark);
  }

  Ledger ledger() {
    return ledger;
  }

  /** Notes that these jobs read the rows of others, and so may cause those to be recomputed. */
  synchronized void readFrom(Jobs supplier) {
    suppliers.add(supplier);
  }

  synchronized Broadcast<BlockPage> broadcast(BlockPage page) {
    checkOpen();
    Broadcast<BlockPage> broadcast = spark.broadcast(page, ClassTag.apply(BlockPage.class));
    cleanups.add(() -> broadcast.destroy(true));
    return broadcast;
  }

  /** Runs a stage into a shuffle of so many partitions, and waits for it. */
  @SuppressWarnings("unchecked") // The dependency is that of an RDD of these pairs.
  ShuffleDependency<Integer, byte[], byte[]> shuffle(
      Context context, StageRdd stage, int partitions) {
    ShuffleDependency<Integer, byte[], byte[]> shuffle =
        (ShuffleDependency<Integer, byte[], byte[]>)
            JavaPairRDD.fromRDD(
                    stage,
                    ClassTag.<Integer>apply(Integer.class),
                    ClassTag.<byte[]>apply(byte[].class))
                .partitionBy(new HashPartitioner(partitions))
                .rdd()
                .dependencies()
                .head();
    int id = shuffle.shuffleId();
    await(
        context,
        submit(
            () -> {
              if (spark.cleaner().isDefined()) {
                cleanups.add(() -> spark.cleaner().get().doCleanupShuffle(id, true));
              }
              return spark.submitMapStage(shuffle);
            }));
    return shuffle;
  }

  /** Has the executors keep a stage's rows once they have computed them. */
  synchronized void keep(StageRdd stage) {
    checkOpen();
    stage.persist(StorageLevel.MEMORY_AND_DISK());
    cleanups.add(() -> stage.unpersist(true));
  }

  /** Starts to apply a function to some partitions, and returns the result of each, to await. */
  @SuppressWarnings("FutureReturnValueIgnored") // The action cannot fail.
  <T, R> List<CompletableFuture<R>> start(
      RDD<T> rdd,
      scala.Function1<scala.collection.Iterator<T>, R> function,
      List<Integer> partitions) {
    List<CompletableFuture<R>> results =
        Stream.generate(CompletableFuture<R>::new).limit(partitions.size()).toList();
    CompletableFuture<?> job =
        submit(
            () ->
                spark.submitJob(
                    rdd,
                    function,
                    StageRdd.seq(List.<Object>copyOf(partitions)),
                    (index, result) -> {
                      results.get((Integer) index).complete(result);
                      return BoxedUnit.UNIT;
                    },
                    () -> BoxedUnit.UNIT));
    // A task's failure ends its job, and so the others.
    job.whenComplete(
        (done, failure) -> {
          if (failure != null) {
            results.forEach(result -> result.completeExceptionally(failure));
          }
        });
    return results;
  }

  /** Waits for a job or a task. What it returns can be trusted. */
  <R> R await(Context context, Future<R> result) {
    Stopwatch sinceCheck = Stopwatch.createStarted();
    Stopwatch sinceExecutor = Stopwatch.createStarted();
    Runnable check =
        () -> {
          context.check();
          if (sinceCheck.elapsed().compareTo(CLUSTER_CHECK_PERIOD) > 0) {
            sinceCheck.reset().start();
            checkExecutors(sinceExecutor);
          }
        };
    try {
      R value = StopCheck.await(result, check);
      checkLedgers();
      return value;
    } catch (ExecutionException e) {
      context.check();
      throw explain(requireNonNull(e.getCause()));
    }
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    if (!spark.isStopped() && stopRunning()) {
      cleanups.forEach(Cleanup::later);
    }
    ledger.close();
  }

  /** Spark's scheduler does not survive losing a shuffle that a live job is writing. */
  private boolean stopRunning() {
    running.keySet().forEach(FutureAction::cancel);
    return running.values().stream()
        .allMatch(ended -> Uninterruptibles.awaitUninterruptibly(ended, CANCEL_TIMEOUT));
  }

  private synchronized CompletableFuture<?> submit(Supplier<FutureAction<?>> submission) {
    checkOpen();
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    CountDownLatch ended = new CountDownLatch(1);
    FutureAction<?> job = submission.get();
    running.put(job, ended);
    job.onComplete(
        outcome -> {
          running.remove(job);
          ended.countDown();
          return outcome.isFailure()
              ? done.completeExceptionally(outcome.failed().get())
              : done.complete(true);
        },
        ExecutionContext.fromExecutor(Runnable::run));
    return done;
  }

  private void checkExecutors(Stopwatch sinceExecutor) {
    if (Cluster.of(spark).canRunTasks()) {
      sinceExecutor.reset().start();
    }
    checkState(
        sinceExecutor.elapsed().compareTo(NO_EXECUTOR_TIMEOUT) < 0,
        "The Spark cluster %s has had no executor for %s s.",
        spark.master(),
        NO_EXECUTOR_TIMEOUT.toSeconds());
  }

  private synchronized void checkLedgers() {
    ledger.check();
    suppliers.forEach(Jobs::checkLedgers);
  }

  private void checkOpen() {
    if (closed) {
      throw new CancellationException("The query's result is closed");
    }
  }

  /** An operator's own failure as it would be on one machine, or else Spark's without its trace. */
  private static RuntimeException explain(Throwable failure) {
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      if (cause instanceof DataException || cause instanceof SpillException) {
        return (RuntimeException) cause;
      }
    }
    String summary = String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
    RuntimeException explained =
        new IllegalStateException("The Spark job failed: " + summary, failure.getCause());
    explained.addSuppressed(failure);
    return explained;
  }
}
