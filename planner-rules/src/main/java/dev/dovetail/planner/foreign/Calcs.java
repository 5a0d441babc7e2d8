package dev.dovetail.planner.foreign;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.adapter.enumerable.EnumerableCalc;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexUtil;
import org.jspecify.annotations.Nullable;

/** Makes Enumerable projections and filters whose arithmetic is exact or fails. */
final class Calcs {
  private Calcs() {}

  static EnumerableRel project(RelNode input, List<RexNode> expressions) {
    return calc(input, expressions, null);
  }

  static EnumerableRel filter(RelNode input, RexNode condition) {
    RexBuilder rex = input.getCluster().getRexBuilder();
    return calc(input, rex.identityProjects(input.getRowType()), condition);
  }

  /** The input's leading columns, as arrays of the given types whatever their format was. */
  static EnumerableRel cast(RelNode input, RelDataType rowType) {
    RexBuilder rex = input.getCluster().getRexBuilder();
    List<RexNode> columns = new ArrayList<>();
    for (RelDataTypeField field : rowType.getFieldList()) {
      RexNode column = rex.makeInputRef(input, field.getIndex());
      boolean same = column.getType().equals(field.getType());
      columns.add(same ? column : rex.makeAbstractCast(field.getType(), column, false));
    }
    return project(input, columns);
  }

  static RexNode mend(RexBuilder rex, RexNode expression) {
    return expression.accept(new ExactArithmetic(rex));
  }

  private static EnumerableRel calc(
      RelNode input, List<RexNode> expressions, @Nullable RexNode condition) {
    RelOptCluster cluster = input.getCluster();
    RexBuilder rex = cluster.getRexBuilder();
    RexProgram program =
        RexProgram.create(
            input.getRowType(),
            expressions.stream().map(expression -> mend(rex, expression)).toList(),
            condition == null ? null : mend(rex, condition),
            RexUtil.createStructType(cluster.getTypeFactory(), expressions),
            rex);
    return new EnumerableCalc(
        cluster, cluster.traitSetOf(EnumerableConvention.INSTANCE), input, program);
  }
}
