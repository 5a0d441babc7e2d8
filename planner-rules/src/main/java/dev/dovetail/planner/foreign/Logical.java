package dev.dovetail.planner.foreign;

import com.google.common.collect.ImmutableSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.Util;

/** Makes logical nodes exactly as asked: nothing is simplified and no metadata is computed. */
final class Logical {
  private Logical() {}

  static RelNode filter(RelNode input, List<RexNode> conjuncts) {
    if (conjuncts.isEmpty()) {
      return input;
    }
    RexNode condition = RexUtil.composeConjunction(input.getCluster().getRexBuilder(), conjuncts);
    return new LogicalFilter(
        input.getCluster(), traits(input), List.of(), input, condition, ImmutableSet.of());
  }

  static RelNode project(RelNode input, List<RexNode> expressions, RelDataType rowType) {
    return new LogicalProject(
        input.getCluster(), traits(input), List.of(), input, expressions, rowType, Set.of());
  }

  static RelNode select(RelNode input, List<Integer> columns) {
    List<RelDataTypeField> fields = Util.select(input.getRowType().getFieldList(), columns);
    RelDataType rowType = input.getCluster().getTypeFactory().createStructType(fields);
    return project(input, Util.select(columns(input), columns), rowType);
  }

  static List<RexNode> columns(RelNode node) {
    return node.getCluster().getRexBuilder().identityProjects(node.getRowType());
  }

  private static RelTraitSet traits(RelNode input) {
    return input.getCluster().traitSetOf(Convention.NONE);
  }
}
