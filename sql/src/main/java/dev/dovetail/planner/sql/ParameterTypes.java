package dev.dovetail.planner.sql;

import dev.dovetail.collect.Each;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlBinaryOperator;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.util.Util;

/**
 * Finds types for the {@code ?} among a call's operands. In {@code v * ? = 12}, Calcite wants the
 * type of the product before it has inferred that of the parameter, and refuses the statement.
 *
 * <p>These types only describe a prepared statement. It is validated again with its values.
 */
final class ParameterTypes {
  private static final List<SqlTypeName> USUAL_TYPES =
      List.of(SqlTypeName.INTEGER, SqlTypeName.VARCHAR, SqlTypeName.TIMESTAMP, SqlTypeName.BOOLEAN);

  private static final Set<SqlKind> NOT_VALUES =
      Set.of(SqlKind.ARGUMENT_ASSIGNMENT, SqlKind.DESCRIPTOR, SqlKind.CURSOR);

  /** Assignments of types to try for one call; there are exponentially many. */
  private static final int MAX_ATTEMPTS = 200;

  private final SqlValidator validator;
  private final RelDataTypeFactory types;

  ParameterTypes(SqlValidator validator) {
    this.validator = validator;
    types = validator.getTypeFactory();
  }

  static boolean hasParameter(SqlCall call) {
    return call instanceof SqlBasicCall
        && Each.any(call.getOperandList(), operand -> operand instanceof SqlDynamicParam);
  }

  /**
   * Derives the type of a call that has parameters, with the first types for them that it accepts.
   */
  RelDataType typing(SqlCall call, SqlValidatorScope scope, Supplier<RelDataType> derivation) {
    List<SqlNode> parameters =
        Each.filter(call.getOperandList(), SqlDynamicParam.class::isInstance);
    // A fault further down is not for these parameters to mend, and would be met at every attempt.
    if (call.getOperator() instanceof SqlBinaryOperator
        || call.getOperator() instanceof SqlFunction) {
      call.getOperandList().stream()
          .filter(operand -> operand instanceof SqlBasicCall && !operand.isA(NOT_VALUES))
          .forEach(operand -> validator.deriveType(scope, operand));
    }
    List<RelDataType> candidates = new ArrayList<>();
    if (call.getOperator() instanceof SqlBinaryOperator && parameters.size() == 1) {
      SqlNode other = call.operand(call.operand(0) == parameters.get(0) ? 1 : 0);
      RelDataType type = validator.deriveType(scope, other);
      if (call.isA(Set.of(SqlKind.PLUS, SqlKind.MINUS)) && SqlTypeUtil.isInterval(type)) {
        // Calcite would take it for another interval, and then refuse to compare the sum to a date.
        assign(parameters.get(0), types.createSqlType(SqlTypeName.TIMESTAMP));
      }
      candidates.add(type);
    }
    try {
      return derivation.get();
    } catch (CalciteContextException | UnsupportedOperationException refusal) {
      USUAL_TYPES.forEach(name -> candidates.add(types.createSqlType(name)));
      for (int attempt = 0;
          attempt < Math.min(MAX_ATTEMPTS, Math.pow(candidates.size(), parameters.size()));
          attempt++) {
        int digits = attempt;
        for (SqlNode parameter : parameters) {
          assign(parameter, candidates.get(digits % candidates.size()));
          digits /= candidates.size();
        }
        try {
          return derivation.get();
        } catch (CalciteContextException | UnsupportedOperationException e) {
          Util.swallow(e, null);
        }
      }
      throw refusal;
    }
  }

  private void assign(SqlNode parameter, RelDataType type) {
    validator.setValidatedNodeType(parameter, types.createTypeWithNullability(type, true));
  }
}
