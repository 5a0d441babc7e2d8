package dev.dovetail.spark;

import com.google.common.collect.Iterators;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.flow.Exchanges;
import dev.dovetail.exec.operator.Read;
import dev.dovetail.exec.table.Scan;
import dev.dovetail.exec.table.Shares;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.apache.calcite.util.Util;
import org.apache.spark.Dependency;
import org.apache.spark.NarrowDependency;
import org.apache.spark.Partition;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import scala.Product2;
import scala.Tuple2;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** A stage as Spark sees it: an RDD of blocks, each with the partition that it is for. */
final class StageRdd extends RDD<Tuple2<Integer, byte[]>> {
  private static final long serialVersionUID = 1L;

  /** What an exchange brings to one task. A parent is an index into the stage's dependencies. */
  sealed interface Input extends Serializable {}

  /** Rows that the driver sends. */
  record Paged(List<BlockPage.Handle> pages) implements Input {}

  /** The partitions of a shuffle from one up to another. */
  record Shuffled(int parent, int from, int to) implements Input {}

  /** Some partitions of a stage whose rows were kept. */
  record Stored(int parent, List<Partition> partitions) implements Input {}

  /**
   * What is particular to one task.
   *
   * @param inputs by the number that an {@link Exchange} has for its fragment
   * @param scans by the number that a {@link Read} has for its source
   * @param locations where the task would best run
   */
  record Assignment(int index, List<Input> inputs, List<Scan> scans, List<String> locations)
      implements Partition {}

  /** Each task reads a run of the parent's partitions. */
  static final class Runs extends NarrowDependency<Tuple2<Integer, byte[]>> {
    private static final long serialVersionUID = 1L;

    private final int partitions;
    private final int tasks;

    Runs(StageRdd parent, int tasks) {
      super(parent);
      this.partitions = parent.getNumPartitions();
      this.tasks = tasks;
    }

    @Override
    public Seq<Object> getParents(int task) {
      return seq(List.<Object>copyOf(Shares.run(Util.range(partitions), task, tasks)));
    }
  }

  private final Fragment fragment;
  private final List<Dependency<?>> parents;
  private final transient Partition[] assignments;

  StageRdd(
      SparkContext spark,
      Fragment fragment,
      List<Dependency<?>> parents,
      List<Assignment> assignments) {
    super(spark, seq(parents), ClassTag.apply(Tuple2.class));
    this.fragment = fragment;
    this.parents = List.copyOf(parents);
    this.assignments = assignments.toArray(Partition[]::new);
  }

  static <T> Seq<T> seq(List<T> values) {
    return CollectionConverters.asScala(values).toList();
  }

  @Override
  public Partition[] getPartitions() {
    return assignments;
  }

  @Override
  public Seq<String> getPreferredLocations(Partition partition) {
    return seq(((Assignment) partition).locations);
  }

  @Override
  public scala.collection.Iterator<Tuple2<Integer, byte[]>> compute(
      Partition partition, TaskContext task) {
    Assignment own = (Assignment) partition;
    Exchanges exchanges =
        (exchange, context) ->
            Blocks.flow(context, () -> open(own.inputs.get(exchange.fragment()), task));
    return CollectionConverters.asScala(new StageTask(id(), fragment, own, exchanges, task));
  }

  /** A shuffle is fetched only when an operator gets to it, as a probe side may never be. */
  private Iterator<byte[]> open(Input input, TaskContext task) {
    if (input instanceof Shuffled run) {
      ShuffleDependency<?, ?, ?> shuffle = (ShuffleDependency<?, ?, ?>) parents.get(run.parent);
      return blocks(
          SparkEnv.get()
              .shuffleManagerFor(shuffle)
              .<Integer, byte[]>getReader(
                  shuffle.shuffleHandle(),
                  run.from,
                  run.to,
                  task,
                  task.taskMetrics().createTempShuffleReadMetrics())
              .read());
    } else if (input instanceof Stored stored) {
      RDD<Tuple2<Integer, byte[]>> kept = ((Runs) parents.get(stored.parent)).rdd();
      return Iterators.concat(
          Iterators.transform(
              stored.partitions.iterator(), each -> blocks(kept.iterator(each, task))));
    }
    return BlockPage.blocksOf(((Paged) input).pages);
  }

  private static <T extends Product2<Integer, byte[]>> Iterator<byte[]> blocks(
      scala.collection.Iterator<T> pairs) {
    return Iterators.transform(CollectionConverters.asJava(pairs), Product2::_2);
  }
}
