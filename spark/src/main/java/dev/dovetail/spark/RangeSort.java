package dev.dovetail.spark;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.flow.BatchStream;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.sort.Sort;
import dev.dovetail.exec.sort.SortKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Sorts on the executors what the plan gathers and then sorts.
 *
 * <p>The rows are kept, a sample of their keys is sorted on the driver, and keys at even steps of
 * it bound the partitions of a shuffle. Each task sorts its range, so the tasks' rows, one task
 * after another, are in order. Rows with equal keys go to one task, however many they are.
 *
 * @param sort the plan's sort
 * @param sender its input, without the gather
 * @param gather the number of that exchange
 */
record RangeSort(Sort sort, Operator sender, int gather) implements Operator {
  private static final int SAMPLE_ROWS_PER_RANGE = 100;

  @Override
  public int node() {
    return sort.node();
  }

  @Override
  public List<ColumnType> types() {
    return sort.types();
  }

  @Override
  public Flow start(Context context) {
    throw new IllegalStateException("A sort by range must be placed in a stage");
  }

  /** Returns the sort of one range. The stage may have no other input. */
  Operator place(StageRunner runner, Stage stage) {
    ClusterQuery query = runner.query;
    PartitionedRows rows = runner.keep(sender, StageRunner.Use.SORT);
    if (rows.isOnDriver()
        || rows.tally().rows() == 0
        || query.tasksFor((double) rows.tally().plainBytes()) == 1) {
      stage.fixTasks(1);
    } else {
      rows = runner.reshuffle(rows, ranges(runner, rows));
      query.profile(node()).note("sorted by range");
    }
    query.recordTraffic(gather, rows.tally().bytes(), rows.tally().plainBytes());
    return new Sort(node(), stage.receive(query.hiddenNode, rows), sort.keys(), sort.range());
  }

  private Routing ranges(StageRunner runner, PartitionedRows rows) {
    int hidden = runner.query.hiddenNode;
    int ranges = runner.query.partitions;
    int[] columns = sort.keys().stream().mapToInt(SortKey::column).toArray();
    List<SortKey> keys = new ArrayList<>();
    sort.keys()
        .forEach(key -> keys.add(new SortKey(keys.size(), key.descending(), key.nullsFirst())));

    long step = rows.tally().rows() / ((long) SAMPLE_ROWS_PER_RANGE * ranges) + 1;
    Stage stage = new Stage(runner.query);
    Operator values = Step.project(hidden, stage.receive(hidden, rows), columns);
    List<ColumnType> types = values.types();
    PartitionedRows sample =
        runner.keep(
            stage,
            new Step(hidden, values, types, batch -> sample(batch, step)),
            StageRunner.Use.GATHER);

    BroadcastRows pages =
        new BroadcastRows(hidden, types, runner.publish(runner.download(sample), true));
    long count = sample.tally().rows();
    BatchBuilder bounds = new BatchBuilder(types, ranges);
    try (BatchStream sorted =
        new BatchStream(runner.context, new Sort(hidden, pages, keys, sort.range()))) {
      for (long seen = 0; sorted.moveNext(); ) {
        Batch batch = sorted.current();
        for (int i = 0; i < batch.size(); i++) {
          if (++seen * ranges >= (bounds.size() + 1L) * count && bounds.size() < ranges - 1) {
            bounds.append(batch, batch.position(i));
          }
        }
      }
    }
    return new Routing.Range(columns, keys, Blocks.encode(bounds.build()));
  }

  /** One row from each so many of a batch. Even steps could fall in with a period of the data. */
  private static Batch sample(Batch batch, long step) {
    int count = (int) ((batch.size() + step - 1) / step);
    int width = batch.size() / count;
    int[] rows = new int[count];
    Arrays.setAll(rows, i -> batch.position(i * width + Math.floorMod(Keys.hash(i + 1), width)));
    return batch.gather(rows, count);
  }
}
