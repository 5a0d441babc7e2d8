package dev.dovetail.exec.aggregate;

import com.google.common.primitives.Ints;
import dev.dovetail.collect.Each;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Vector;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.sql.SqlKind;

/** What an aggregate computes: the keys, then one column for each call. */
public record AggregateSpec(List<ColumnType> inputTypes, int[] keys, List<Call> calls)
    implements Serializable {

  /**
   * One aggregate function.
   *
   * @param arguments input columns. A row in which one is NULL does not count.
   */
  public record Call(SqlKind function, List<Integer> arguments, ColumnType type)
      implements Serializable {}

  List<ColumnType> keyTypes() {
    return Each.map(Ints.asList(keys), inputTypes::get);
  }

  List<ColumnType> outputTypes() {
    List<ColumnType> types = keyTypes();
    types.addAll(Each.map(calls, Call::type));
    return types;
  }

  /** The columns of groups that are put aside: the keys, then each call's state. */
  List<ColumnType> stateTypes() {
    List<ColumnType> types = new ArrayList<>(keyTypes());
    calls.forEach(call -> types.addAll(Accumulator.of(call, inputTypes).stateTypes()));
    return types;
  }

  /** The output rows for the states of whole groups, which have no selection. */
  Batch finish(Batch states) {
    Vector[] columns = Arrays.copyOf(states.columns(), keys.length + calls.size());
    int first = keys.length;
    for (int i = 0; i < calls.size(); i++) {
      Accumulator accumulator = Accumulator.of(calls.get(i), inputTypes);
      columns[keys.length + i] = accumulator.finish(states, first);
      first += accumulator.stateTypes().size();
    }
    return new Batch(columns, states.size());
  }

  int[] stateKeys() {
    return Selections.upTo(keys.length);
  }
}
