package dev.dovetail.exec.window;

import dev.dovetail.exec.sort.SortKey;
import java.io.Serializable;
import java.util.List;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.rex.RexWindowExclusion;

/** What OVER says, in a form that can be sent to another process. */
record Window(
    List<Integer> partitionKeys,
    List<SortKey> order,
    boolean isRows,
    Bound lower,
    Bound upper,
    RexWindowExclusion exclude)
    implements Serializable {
  /**
   * One end of a frame.
   *
   * @param offset the column that has its distance from the row, or -1
   */
  record Bound(boolean isUnbounded, boolean isPreceding, int offset) implements Serializable {
    static Bound of(RexWindowBound bound) {
      RexNode offset = bound.getOffset();
      return new Bound(
          bound.isUnbounded(), bound.isPreceding(), offset == null ? -1 : column(offset));
    }
  }

  static Window of(RexWindow window) {
    return new Window(
        window.partitionKeys.stream().map(Window::column).toList(),
        window.orderKeys.stream().map(Window::sortKey).toList(),
        window.isRows(),
        Bound.of(window.getLowerBound()),
        Bound.of(window.getUpperBound()),
        window.getExclude());
  }

  private static SortKey sortKey(RexFieldCollation key) {
    return new SortKey(
        column(key.left),
        key.getDirection().isDescending(),
        key.getNullDirection() == RelFieldCollation.NullDirection.FIRST);
  }

  private static int column(RexNode reference) {
    return ((RexInputRef) reference).getIndex();
  }
}
