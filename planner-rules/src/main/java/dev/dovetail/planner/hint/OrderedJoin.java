package dev.dovetail.planner.hint;

import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.hint.RelHint;

/**
 * The stamp that ordering leaves on each join that it builds. It stops the join from being ordered
 * again, and carries what a logical join cannot say to the step that distributes it.
 *
 * @param rows the estimate on which the order was chosen
 * @param buildLeft whether the left input builds, as it may for a semi or an anti join
 */
public record OrderedJoin(double rows, boolean buildLeft) {
  static final String NAME = "ORDERED_JOIN";

  public RelHint toRelHint() {
    return RelHint.builder(NAME)
        .hintOptions(List.of(Double.toString(rows), Boolean.toString(buildLeft)))
        .build();
  }

  public static Optional<OrderedJoin> of(Join join) {
    for (RelHint hint : join.getHints()) {
      if (hint.hintName.equals(NAME)) {
        return Optional.of(
            new OrderedJoin(
                Double.parseDouble(hint.listOptions.get(0)),
                Boolean.parseBoolean(hint.listOptions.get(1))));
      }
    }
    return Optional.empty();
  }
}
