/** Hash aggregation. Start at {@link dev.dovetail.exec.aggregate.Aggregate}. */
@NullMarked
package dev.dovetail.exec.aggregate;

import org.jspecify.annotations.NullMarked;
