package dev.dovetail.exec.window;

import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.memory.UnspillableMemory;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** An aggregate function of boxed rows, whose result may be as large as they are. */
interface RowAggregate extends Serializable {
  /** The value for some rows of the arguments. What it holds is added to {@code unspillable}. */
  @Nullable Object apply(
      Iterable<@Nullable Object[]> rows, Context context, UnspillableMemory unspillable);
}
