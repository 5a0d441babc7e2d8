package dev.dovetail.planner.algorithm;

import dev.dovetail.collect.Each;
import dev.dovetail.cost.CostModel;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.physical.JoinAlgorithm;
import dev.dovetail.planner.physical.JoinKind;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.jspecify.annotations.Nullable;

/**
 * For a text of the probe row that is LIKE a pattern of the build row: an index of the patterns'
 * literal parts. ILIKE, STARTS_WITH, ENDS_WITH, {@code POSITION(...) > 0} and {@code LEFT(text, n)
 * = part} imply such a LIKE; a wildcard in their operand only lets more texts pass.
 *
 * @param escape empty for none
 */
public record PatternJoin(RexNode text, RexNode pattern, String escape, List<RexNode> predicates)
    implements JoinAlgorithm {
  /**
   * In hash lookups or inserts, which cost less than the LIKE that a nested loop runs for a pair.
   */
  private static final double WORK_PER_ROW = 2;

  private static final Set<String> POSITIONS = Set.of("POSITION", "INSTR", "IMPALA_INSTR");

  static Optional<JoinAlgorithm> of(List<RexNode> conjuncts, Sides sides) {
    for (RexNode conjunct : conjuncts) {
      PatternJoin join = conjunct instanceof RexCall call ? of(sides.rex(), call) : null;
      if (join != null && sides.areProbeAndBuild(join.text, join.pattern)) {
        return Optional.of(join);
      }
    }
    return Optional.empty();
  }

  private static @Nullable PatternJoin of(RexBuilder rex, RexCall condition) {
    PatternJoin found = ofPosition(rex, condition);
    if (found != null) {
      return found;
    } else if (condition.isA(SqlKind.EQUALS)) {
      PatternJoin written = ofPart(rex, condition, 0);
      return written == null ? ofPart(rex, condition, 1) : written;
    }
    List<RexNode> texts = condition.getOperands();
    String escape =
        texts.size() == 3
                && texts.get(2) instanceof RexLiteral literal
                && SqlTypeUtil.isCharacter(literal.getType())
            ? literal.getValueAs(String.class)
            : texts.size() == 2 ? "" : null;
    if (escape == null
        || condition.getOperator() instanceof SqlUserDefinedFunction
        || !Each.all(texts, text -> SqlTypeUtil.isCharacter(text.getType()))) {
      return null;
    }
    RexNode first = texts.get(0);
    RexNode second = texts.get(1);
    RexNode any = rex.makeLiteral("%");
    List<RexNode> source = List.of(condition);
    return switch (condition.getOperator().getName()) {
      case "LIKE" -> new PatternJoin(first, second, escape, source);
      case "ILIKE" ->
          escape.isEmpty()
              ? new PatternJoin(lower(rex, first), lower(rex, second), "", source)
              : null;
      case "STARTS_WITH", "STARTSWITH" ->
          new PatternJoin(first, concat(rex, second, any), "", source);
      case "ENDS_WITH", "ENDSWITH" -> new PatternJoin(first, concat(rex, any, second), "", source);
      default -> null;
    };
  }

  /**
   * An equality is no key if the length of the piece that it compares comes from the other side.
   */
  private static @Nullable PatternJoin ofPart(RexBuilder rex, RexCall equality, int side) {
    RexNode part = Expressions.operand(equality, 1 - side);
    if (!(Expressions.operand(equality, side) instanceof RexCall piece)
        || piece.getOperator() instanceof SqlUserDefinedFunction
        || piece.operands.size() < 2
        || !SqlTypeUtil.isCharacter(piece.operands.get(0).getType())
        || !SqlTypeUtil.isCharacter(part.getType())) {
      return null;
    }
    RexNode any = rex.makeLiteral("%");
    boolean isFromStart =
        piece.operands.get(1) instanceof RexLiteral start
            && start.getValue() instanceof BigDecimal position
            && position.compareTo(BigDecimal.ONE) == 0;
    RexNode pattern =
        switch (piece.getOperator().getName()) {
          case "LEFT" -> concat(rex, part, any);
          case "RIGHT" -> concat(rex, any, part);
          case "SUBSTRING", "SUBSTR" ->
              concat(rex, isFromStart ? part : concat(rex, any, part), any);
          default -> null;
        };
    return pattern == null
        ? null
        : new PatternJoin(piece.operands.get(0), pattern, "", List.of(equality));
  }

  /** Reads a comparison of POSITION with a number, which fails if the part is not found. */
  private static @Nullable PatternJoin ofPosition(RexBuilder rex, RexCall comparison) {
    for (int i = 0; i < 2 && comparison.isA(SqlKind.BINARY_COMPARISON); i++) {
      RexNode found = comparison.operands.get(i);
      boolean isCast = found.isA(SqlKind.CAST) && SqlTypeUtil.isExactNumeric(found.getType());
      if ((isCast ? Expressions.operand(found, 0) : found) instanceof RexCall position
          && POSITIONS.contains(position.getOperator().getName())
          && !(position.getOperator() instanceof SqlUserDefinedFunction)
          && SqlTypeUtil.isCharacter(position.operands.get(0).getType())
          && comparison.operands.get(1 - i) instanceof RexLiteral literal
          && literal.getValue() instanceof BigDecimal bound
          && failsAtZero(i == 0 ? comparison.getKind() : comparison.getKind().reverse(), bound)) {
        RexNode any = rex.makeLiteral("%");
        int part = position.getOperator().getName().equals("POSITION") ? 0 : 1;
        RexNode start = concat(rex, position.operands.get(part), any);
        boolean isPrefix = comparison.isA(SqlKind.EQUALS) && bound.compareTo(BigDecimal.ONE) == 0;
        return new PatternJoin(
            position.operands.get(1 - part),
            isPrefix ? start : concat(rex, any, start),
            "",
            List.of(comparison));
      }
    }
    return null;
  }

  private static boolean failsAtZero(SqlKind comparison, BigDecimal bound) {
    return switch (comparison) {
      case GREATER_THAN -> bound.signum() >= 0;
      case GREATER_THAN_OR_EQUAL, EQUALS -> bound.signum() > 0;
      case NOT_EQUALS -> bound.signum() == 0;
      default -> false;
    };
  }

  private static RexNode lower(RexBuilder rex, RexNode text) {
    return rex.makeCall(anyText(rex), SqlStdOperatorTable.LOWER, List.of(text));
  }

  private static RexNode concat(RexBuilder rex, RexNode start, RexNode end) {
    return rex.makeCall(anyText(rex), SqlStdOperatorTable.CONCAT, List.of(start, end));
  }

  private static RelDataType anyText(RexBuilder rex) {
    RelDataTypeFactory types = rex.getTypeFactory();
    return types.createTypeWithNullability(types.createSqlType(SqlTypeName.VARCHAR), true);
  }

  @Override
  public String label() {
    return "PATTERN JOIN";
  }

  @Override
  public double cost(CostModel model, JoinKind kind, RowCounts rows) {
    return model.rowCost(
        WORK_PER_ROW * rows.probe(), WORK_PER_ROW * rows.build(), rows.output(), false);
  }
}
