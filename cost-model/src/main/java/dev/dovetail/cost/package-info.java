/** What a join costs under each distribution. Start at {@link dev.dovetail.cost.CostModel}. */
@NullMarked
package dev.dovetail.cost;

import org.jspecify.annotations.NullMarked;
