package dev.dovetail.planner.implement;

import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.physical.JoinKey;
import dev.dovetail.planner.physical.JoinKind;
import dev.dovetail.planner.physical.PhysicalAggregate;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalExpand;
import dev.dovetail.planner.physical.PhysicalFilter;
import dev.dovetail.planner.physical.PhysicalJoin;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.physical.PhysicalProject;
import dev.dovetail.planner.physical.PhysicalSort;
import dev.dovetail.planner.physical.PhysicalUnion;
import dev.dovetail.planner.physical.RuntimeFilterTarget;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * Finds, for each key of each join, the scans on its probe side that can drop the rows which the
 * build side does not hold.
 *
 * <p>A filter follows its column down while dropping a row there only drops the rows made from it.
 * So it passes a group key, a union and a preserved side. It does not pass a limit, a window or a
 * side that is padded, where a missing row would change other rows. At an inner or a semi join on
 * the same column it crosses to the other side, and if that is the build side it stops there: that
 * join's own filter then carries the effect on.
 */
final class RuntimeFilters {
  private final boolean crossExchanges;
  private final IdentityHashMap<PhysicalNode, List<RuntimeFilterTarget.Use>> uses =
      new IdentityHashMap<>();
  private int nextId;

  private RuntimeFilters(boolean crossExchanges) {
    this.crossExchanges = crossExchanges;
  }

  static PhysicalNode place(PhysicalNode root, boolean crossExchanges) {
    return new RuntimeFilters(crossExchanges).visit(root);
  }

  private PhysicalNode visit(PhysicalNode node) {
    List<PhysicalJoin.RuntimeFilter> published =
        node instanceof PhysicalJoin join ? publish(join) : List.of();
    List<RelNode> inputs = new ArrayList<>();
    for (int i = 0; i < node.getInputs().size(); i++) {
      inputs.add(visit(node.input(i)));
    }
    if (node instanceof PhysicalJoin join) {
      return PhysicalJoin.of(
          inputs.get(0), inputs.get(1), join.spec().withRuntimeFilters(published));
    }
    return node instanceof RuntimeFilterTarget target
        ? target.withRuntimeFilters(uses.getOrDefault(node, List.of()))
        : node.withInputs(inputs);
  }

  private List<PhysicalJoin.RuntimeFilter> publish(PhysicalJoin join) {
    List<PhysicalJoin.RuntimeFilter> published = new ArrayList<>();
    List<JoinKey> keys = join.condition().keys();
    for (int key = 0; key < keys.size() && join.kind().dropsUnmatchedProbeRows(); key++) {
      if (reach(join.probe(), keys.get(key).probe())) {
        published.add(new PhysicalJoin.RuntimeFilter(nextId++, key));
      }
    }
    return published;
  }

  /** Gives the next filter to the leaves that a column comes from, and says if there are any. */
  private boolean reach(PhysicalNode node, int column) {
    if (node instanceof RuntimeFilterTarget) {
      uses.computeIfAbsent(node, unused -> new ArrayList<>())
          .add(new RuntimeFilterTarget.Use(nextId, column));
      return true;
    } else if (node instanceof PhysicalJoin join) {
      return reachThrough(join, column);
    }
    int source = sourceColumn(node, column);
    boolean reached = false;
    for (int i = 0; source >= 0 && i < node.getInputs().size(); i++) {
      reached |= reach(node.input(i), source);
    }
    return reached;
  }

  /** The column of its inputs that a filter on a node's column may move to, or -1. */
  private int sourceColumn(PhysicalNode node, int column) {
    if (node instanceof PhysicalProject project) {
      return sourceColumn(project.expressions().get(column));
    } else if (node instanceof PhysicalAggregate aggregate) {
      return column < aggregate.keys().size() ? aggregate.keys().get(column) : -1;
    } else if (node instanceof PhysicalExpand expand) {
      List<RexNode> values =
          expand.projections().stream().map(copy -> copy.get(column)).distinct().toList();
      return values.size() == 1 ? sourceColumn(values.get(0)) : -1;
    }
    boolean passes =
        node instanceof PhysicalFilter
            || node instanceof PhysicalUnion
            || (node instanceof PhysicalExchange && crossExchanges)
            || (node instanceof PhysicalSort sort && sort.fetch() == null && sort.offset() == null);
    return passes ? column : -1;
  }

  private static int sourceColumn(RexNode value) {
    if (value.getKind() == SqlKind.CAST) {
      RelDataType from = Expressions.operand(value, 0).getType();
      boolean widensInteger =
          SqlTypeName.INT_TYPES.contains(from.getSqlTypeName())
              && SqlTypeName.INT_TYPES.contains(value.getType().getSqlTypeName())
              && from.getPrecision() <= value.getType().getPrecision();
      return widensInteger ? sourceColumn(Expressions.operand(value, 0)) : -1;
    }
    return value instanceof RexInputRef column ? column.getIndex() : -1;
  }

  private boolean reachThrough(PhysicalJoin join, int column) {
    JoinKind kind = join.kind();
    int probeWidth = kind.outputsProbe() ? Nodes.width(join.probe()) : 0;
    boolean onProbe = column < probeWidth;
    int own = onProbe ? column : column - probeWidth;
    if (kind != JoinKind.INNER && kind != JoinKind.LEFT_SEMI && kind != JoinKind.RIGHT_SEMI) {
      boolean preserved = kind != JoinKind.FULL_OUTER && onProbe != kind.tracksBuildRows();
      return preserved && reach(onProbe ? join.probe() : join.build(), own);
    }
    for (JoinKey key : join.condition().keys()) {
      if ((onProbe ? key.probe() : key.build()) == own) {
        return reach(join.build(), key.build()) || reach(join.probe(), key.probe());
      }
    }
    return reach(onProbe ? join.probe() : join.build(), own);
  }
}
