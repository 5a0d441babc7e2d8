package dev.dovetail.planner.physical;

import java.util.List;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * When a probe row and a build row match.
 *
 * <p>A pair is a <em>candidate</em> if all keys but the UNKNOWN ones match and {@code residual} is
 * TRUE. For most joins a candidate is a match. For null-aware anti joins and mark joins, a
 * candidate's value is the three-valued AND of its UNKNOWN keys and {@code comparison}, and a probe
 * row's <em>mark</em> is the three-valued OR over its candidates: FALSE if it has none.
 *
 * @param keys empty for a nested loop
 * @param residual over the probe columns, then the build columns
 * @param comparison over the same columns, as in {@code x > ANY (...)}. Only a mark join has one,
 *     and then it has no UNKNOWN key.
 */
public record JoinCondition(
    List<JoinKey> keys, @Nullable RexNode residual, @Nullable RexNode comparison) {
  public JoinCondition {
    keys = List.copyOf(keys);
  }
}
