package dev.dovetail.planner.logical;

import com.google.common.collect.ImmutableList;
import java.util.List;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.jspecify.annotations.Nullable;

/** A shuttle that copies a call's operands only once one of them has changed. */
public class Rewriter extends RexShuttle {
  @Override
  protected List<RexNode> visitList(List<? extends RexNode> nodes, boolean @Nullable [] changed) {
    RexNode[] copy = null;
    for (int i = 0; i < nodes.size(); i++) {
      RexNode node = nodes.get(i);
      RexNode rewritten = node.accept(this);
      if (rewritten != node) {
        copy = copy == null ? nodes.toArray(new RexNode[0]) : copy;
        copy[i] = rewritten;
      }
    }
    if (copy != null && changed != null) {
      changed[0] = true;
    }
    return copy == null ? ImmutableList.copyOf(nodes) : ImmutableList.copyOf(copy);
  }
}
