package dev.dovetail.exec.aggregate;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Pipeline;
import dev.dovetail.exec.spill.Placed;
import dev.dovetail.exec.spill.Slices;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Puts out the groups of a few threads' tables, each group once.
 *
 * <p>There is a pipeline for each table, from the smallest on. A morsel looks its groups up in the
 * larger tables, adds their states to a copy of its own, and marks them there as taken. No table
 * changes and no two morsels take the same group, so all threads can work without locks.
 */
final class TableMerge implements Flow {
  /** One thread's groups on one executor, and those of them that a smaller table has put out. */
  private record Table(Groups groups, Batch states, boolean[] taken) {}

  /** A larger table, and what finds keys in it. */
  private record Search(Table table, Function<Batch, int[]> finder) {}

  private final Context context;
  private final AggregateSpec spec;
  private final int[] keys;

  /** By executor, the tables that are still to be put out. */
  private final Map<Integer, List<Table>> tables = new TreeMap<>();

  TableMerge(Context context, AggregateSpec spec, List<Map<Integer, Groups>> byThread) {
    this.context = context;
    this.spec = spec;
    this.keys = spec.stateKeys();
    for (Map<Integer, Groups> byExecutor : byThread) {
      byExecutor.forEach(
          (executor, groups) ->
              tables
                  .computeIfAbsent(executor, unused -> new ArrayList<>())
                  .add(new Table(groups, groups.state(), new boolean[groups.size()])));
    }
    tables.values().forEach(own -> own.sort(Comparator.comparingInt(each -> each.taken.length)));
  }

  @Override
  public @Nullable Pipeline next() {
    List<Supplier<Placed>> morsels = new ArrayList<>();
    tables.forEach(
        (executor, rest) -> {
          Table own = rest.remove(0);
          List<Search> larger = new ArrayList<>();
          for (Table other : rest) {
            larger.add(new Search(other, other.groups.finder(own.states.project(keys))));
          }
          for (int slice = 0; slice < Slices.count(own.states); slice++) {
            int from = slice * Batch.TARGET_ROWS;
            morsels.add(() -> new Placed(output(own, from, larger), executor));
          }
        });
    tables.values().removeIf(List::isEmpty);
    return morsels.isEmpty() && tables.isEmpty()
        ? null
        : Pipeline.of(context, morsels.size(), index -> morsels.get(index).get());
  }

  private Batch output(Table own, int from, List<Search> larger) {
    boolean[] taken = own.taken;
    int[] rows = new int[Math.min(Batch.TARGET_ROWS, taken.length - from)];
    int count = untaken(taken, from, rows);
    if (count == 0) {
      return Lane.EMPTY;
    }
    Batch states = own.states.gather(rows, count);
    for (Search search : larger) {
      states = take(states, search.table, search.finder.apply(states.project(keys)));
    }
    return spec.finish(states);
  }

  private static int untaken(boolean[] taken, int from, int[] rows) {
    int count = 0;
    for (int group = from; group < from + rows.length; group++) {
      rows[count] = group;
      count += taken[group] ? 0 : 1;
    }
    return count;
  }

  /** Moves the groups that were found to the front, and lists their rows. */
  private static int keepFound(int[] found, int[] rows) {
    int count = 0;
    for (int row = 0; row < rows.length; row++) {
      int group = found[row];
      rows[count] = row;
      found[count] = group;
      count += ~group >>> 31;
    }
    return count;
  }

  /** Adds to each state that of the other table's group {@code found[row]}, unless that is -1. */
  private Batch take(Batch states, Table other, int[] found) {
    int size = states.size();
    int[] rows = new int[size];
    int count = keepFound(found, rows);
    if (count == 0) {
      return states;
    }
    Selections.mark(found, count, other.taken);
    int[] stateColumns = new int[states.columnCount() - keys.length];
    Arrays.setAll(stateColumns, column -> keys.length + column);
    Batch others = other.states.project(stateColumns).gather(found, count);
    int[] all = Selections.orAll(null, size);
    List<Vector> columns = new ArrayList<>(Arrays.asList(states.columns(keys)));
    for (AggregateSpec.Call call : spec.calls()) {
      Accumulator sum = Accumulator.of(call, spec.inputTypes());
      sum.grow(size);
      sum.merge(states, columns.size(), new Grouping(all, all, size, size, 0));
      sum.merge(others, columns.size() - keys.length, Grouping.of(all, rows, count, size));
      columns.addAll(sum.state(size));
    }
    return new Batch(columns.toArray(Vector[]::new), size);
  }
}
