package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.cancel.StopCheck;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLambda;
import org.apache.calcite.rex.RexLambdaRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.jspecify.annotations.Nullable;

/**
 * {@code EXISTS(array, x -> condition)}: TRUE if the condition is for some element, else NULL if it
 * is for some, else FALSE. The condition is a kernel over one column, and is given one element at a
 * time, so that those after the first match raise no error.
 */
final class AnyMatch extends RowFunction {
  private static final long serialVersionUID = 1L;

  private final Kernel condition;

  AnyMatch(Kernel array, Kernel condition) {
    super(
        ColumnType.BOOLEAN,
        List.of(array),
        condition.dependence == Dependence.ROW ? Dependence.QUERY : condition.dependence);
    this.condition = condition;
  }

  /** Returns a lambda's body, in which its parameter is the first column. */
  static RexNode body(RexLambda lambda, RelDataType elementType) {
    return lambda
        .getExpression()
        .accept(
            new RexShuttle() {
              @Override
              public RexNode visitLambdaRef(RexLambdaRef parameter) {
                return new RexInputRef(0, elementType);
              }

              @Override
              public RexNode visitLambda(RexLambda inner) {
                return inner;
              }
            });
  }

  @Override
  @Nullable Object apply(@Nullable Object[] arguments, KernelState state) {
    if (!(arguments[0] instanceof List<?> array)) {
      return null;
    }
    Batch elements =
        new Batch(new Vector[] {operand(0).type.parts().get(0).vectorOf(array)}, array.size());
    Runnable stopCheck = StopCheck.current();
    boolean hasUnknown = false;
    for (int i = 0; i < array.size(); i++) {
      stopCheck.run();
      Object truth = type.get(condition.evaluate(elements.slice(i, i + 1), state), 0);
      if (Boolean.TRUE.equals(truth)) {
        return true;
      }
      hasUnknown |= truth == null;
    }
    return hasUnknown ? null : false;
  }
}
