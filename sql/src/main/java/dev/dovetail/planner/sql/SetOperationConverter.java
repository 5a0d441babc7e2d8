package dev.dovetail.planner.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalIntersect;
import org.apache.calcite.rel.logical.LogicalMinus;
import org.apache.calcite.rel.logical.LogicalUnion;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSetOperator;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.tools.RelBuilder;

/** Converts UNION, INTERSECT and EXCEPT, with inputs that all have the type of the result. */
final class SetOperationConverter {
  private SetOperationConverter() {}

  /** {@code converter} converts an operand, and casts it to a row type. */
  static RelNode convert(
      SqlCall call,
      SqlValidator validator,
      BiFunction<SqlNode, RelDataType, RelNode> converter,
      Supplier<RelBuilder> builder) {
    SqlValidatorNamespace namespace = Objects.requireNonNull(validator.getNamespace(call));
    SqlWithItem recursive =
        namespace.getEnclosingNode() instanceof SqlWithItem item && item.recursive.booleanValue()
            ? item
            : null;
    // A recursive item reads its own rows as of its type, but Calcite does not cast them to it.
    RelDataType rowType =
        Objects.requireNonNullElse(
            Coercion.typeBeforeCast(validator, call),
            Objects.requireNonNull(validator.getNamespace(recursive == null ? call : recursive))
                .getRowType());
    List<RelNode> inputs = new ArrayList<>();
    for (SqlNode operand : call.getOperandList()) {
      inputs.add(converter.apply(operand, rowType));
    }
    boolean all = ((SqlSetOperator) call.getOperator()).isAll();
    if (recursive != null
        && call.getKind() == SqlKind.UNION
        && RelOptUtil.findTable(inputs.get(1), recursive.name.getSimple()) != null) {
      return builder.get().pushAll(inputs).repeatUnion(recursive.name.getSimple(), all).build();
    }
    return switch (call.getKind()) {
      case UNION -> LogicalUnion.create(inputs, all);
      case INTERSECT -> LogicalIntersect.create(inputs, all);
      default -> LogicalMinus.create(inputs, all);
    };
  }
}
