package dev.dovetail.exec.flow;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.planner.physical.PhysicalExchange;
import java.io.Serializable;
import java.util.List;

/**
 * A leaf that stands for the output of another fragment.
 *
 * @param fragment the index of the sending fragment
 * @param keys what a HASH exchange hashes
 */
public record Exchange(
    int node,
    List<ColumnType> types,
    int fragment,
    PhysicalExchange.Kind kind,
    List<Integer> keys,
    Skew skew)
    implements Operator {

  /**
   * What the receiving join allows to be done about keys that would pile up on one executor.
   *
   * @param strictKeys the columns in which a NULL means that the row matches nothing
   * @param nulls what becomes of such rows
   * @param splitsHotKeys whether the rows of a very common key may go to any executor
   */
  public record Skew(List<Integer> strictKeys, NullKeys nulls, boolean splitsHotKeys)
      implements Serializable {
    public static final Skew NONE = new Skew(List.of(), NullKeys.HASH, false);
  }

  /** What becomes of rows that match nothing because a key is NULL. */
  public enum NullKeys {
    HASH,
    DROP,
    SPREAD
  }

  @Override
  public Flow start(Context context) {
    return context.query().exchanges().receive(this, context);
  }
}
