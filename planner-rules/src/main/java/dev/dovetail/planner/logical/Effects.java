package dev.dovetail.planner.logical;

import dev.dovetail.collect.Each;
import dev.dovetail.estimate.Kinds;
import java.util.List;
import java.util.Set;
import java.util.function.IntSupplier;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sample;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * The one account of what computing something may do besides giving a value: raise an error, or
 * give another value the next time. The planner asks it before it moves or copies an expression,
 * and the executor before it reorders conditions.
 *
 * <p>Only what is listed here is safe from errors. Operators are listed by name, since older
 * versions of Calcite lack some of them.
 */
public final class Effects {
  /** A sum with this many digits to spare holds more rows than a query reads. */
  private static final int SPARE_DIGITS_OF_SUM = 9;

  private static final Set<String> TOTAL_KINDS =
      words(
          "AND OR NOT SEARCH IS_NULL IS_NOT_NULL IS_TRUE IS_NOT_TRUE IS_FALSE IS_NOT_FALSE CASE"
              + " COALESCE NVL EXTRACT ROW PLUS_PREFIX TRIM");

  private static final Set<String> TOTAL_TEXT_FUNCTIONS =
      words("|| CONCAT UPPER LOWER CHAR_LENGTH CHARACTER_LENGTH LENGTH REPLACE");

  private static final Set<String> TOTAL_AGGREGATES =
      words(
          "COUNT COUNTIF REGR_COUNT MIN MAX ANY_VALUE GROUPING GROUP_ID BIT_AND BIT_OR BIT_XOR MODE"
              + " ARG_MIN ARG_MAX LISTAGG STRING_AGG COLLECT ARRAY_AGG LITERAL_AGG ROW_NUMBER RANK"
              + " DENSE_RANK PERCENT_RANK CUME_DIST FIRST_VALUE LAST_VALUE");

  private static final Set<String> ORDER_FREE_AGGREGATES =
      words("COUNT MIN MAX SINGLE_VALUE GROUPING GROUP_ID RANK DENSE_RANK");

  private static final Set<SqlKind> SUMS = Set.of(SqlKind.SUM, SqlKind.SUM0, SqlKind.AVG);

  /** For which operands something raises an error, from the safest to the least safe. */
  public enum Failure {
    NEVER,
    /** Only if the result is too large for its type. */
    ON_OVERFLOW,
    /** For ordinary values too, such as a zero or a malformed text; or it is not known. */
    ON_SOME_VALUES;

    public Failure or(Failure other) {
      return compareTo(other) < 0 ? other : this;
    }
  }

  private Effects() {}

  private static Set<String> words(String list) {
    return Set.of(list.split(" "));
  }

  /** Whether an expression is safe to compute for rows that the query would not give it. */
  public static boolean cannotFail(RexNode node) {
    return !Expressions.contains(node, call -> failureAlone(call) != Failure.NEVER);
  }

  /** How an expression may fail for one row and not for another, so leaving out its constants. */
  public static Failure failureForSomeRows(RexNode node) {
    if (node instanceof RexFieldAccess access) {
      return failureForSomeRows(access.getReferenceExpr());
    } else if (!(node instanceof RexCall call) || isConstant(call)) {
      return Failure.NEVER;
    } else {
      Failure worst = failureAlone(call);
      for (RexNode operand : call.getOperands()) {
        worst = worst.or(failureForSomeRows(operand));
      }
      return worst;
    }
  }

  private static boolean isConstant(RexNode node) {
    return node instanceof RexCall call
        ? !(call instanceof RexSubQuery)
            && !(call instanceof RexOver)
            && Each.all(call.getOperands(), Effects::isConstant)
        : node instanceof RexLiteral || node instanceof RexDynamicParam;
  }

  /** How the calls of an aggregate may fail, given their arguments. */
  public static Failure failure(Aggregate aggregate) {
    Failure worst = Failure.NEVER;
    for (AggregateCall call : aggregate.getAggCallList()) {
      IntSupplier termDigits = () -> digits(aggregate.getInput(), call.getArgList().get(0));
      worst = worst.or(failure(call.getAggregation(), termDigits, call.getType()));
    }
    return worst;
  }

  private static List<RexNode> arguments(Aggregate aggregate, AggregateCall call) {
    return Util.select(Nodes.columns(aggregate.getInput()), call.getArgList());
  }

  /** The most digits that a column's values have. A sum has far fewer than its type allows. */
  private static int digits(RelNode rel, int column) {
    if (rel instanceof Filter || rel instanceof Repeated) {
      return digits(rel.getInput(0), column);
    } else if (rel instanceof Project project
        && project.getProjects().get(column) instanceof RexInputRef source) {
      return digits(project.getInput(), source.getIndex());
    } else if (rel instanceof Aggregate aggregate
        && !Opaque.is(aggregate)
        && column >= aggregate.getGroupCount()) {
      AggregateCall call = aggregate.getAggCallList().get(column - aggregate.getGroupCount());
      if (call.getAggregation().getKind() == SqlKind.SUM) {
        return digits(aggregate.getInput(), call.getArgList().get(0)) + SPARE_DIGITS_OF_SUM;
      }
    }
    return digits(Nodes.column(rel, column).getType());
  }

  /** A sum of floating-point numbers becomes infinite without an error, so they count as none. */
  private static int digits(RelDataType type) {
    return SqlTypeUtil.isExactNumeric(type)
        ? type.getPrecision()
        : SqlTypeUtil.isNumeric(type) ? 0 : Decimals.MAX_DIGITS;
  }

  private static Failure failure(
      SqlAggFunction function, IntSupplier termDigits, RelDataType type) {
    if (SUMS.contains(function.getKind())) {
      int room =
          function.getKind() == SqlKind.AVG || !SqlTypeUtil.isExactNumeric(type)
              ? Decimals.MAX_DIGITS
              : type.getPrecision();
      return termDigits.getAsInt() + SPARE_DIGITS_OF_SUM <= room
          ? Failure.NEVER
          : Failure.ON_OVERFLOW;
    } else if (function.getKind().belongsTo(SqlKind.AVG_AGG_FUNCTIONS)
        || function.getKind().belongsTo(SqlKind.COVAR_AVG_AGG_FUNCTIONS)) {
      return Failure.ON_OVERFLOW;
    }
    return neverIf(TOTAL_AGGREGATES.contains(function.getKind().name()));
  }

  /** How a call may fail once its operands are computed. */
  private static Failure failureAlone(RexCall call) {
    List<RexNode> operands = call.getOperands();
    if (call instanceof RexOver over) {
      return failure(
          over.getAggOperator(), () -> digits(operands.get(0).getType()), call.getType());
    } else if (call.isA(SqlKind.BINARY_COMPARISON)) {
      return neverIf(needNoParsing(operands.get(0).getType(), operands.get(1).getType()));
    }
    SqlKind kind = Kinds.unchecked(call);
    return switch (kind) {
      case PLUS, MINUS, TIMES, MINUS_PREFIX, FLOOR, CEIL -> arithmetic(call);
      case DIVIDE -> sign(operands.get(1)) == 0 ? Failure.ON_SOME_VALUES : Failure.ON_OVERFLOW;
      case MOD -> sign(operands.get(1)) == 0 ? Failure.ON_SOME_VALUES : arithmetic(call);
      case LIKE -> neverIf(operands.size() == 2);
      case CAST ->
          operands.size() == 1
              ? cast(operands.get(0).getType(), call.getType())
              : Failure.ON_SOME_VALUES;
      default -> TOTAL_KINDS.contains(kind.name()) ? Failure.NEVER : function(call);
    };
  }

  private static Failure function(RexCall call) {
    String name = call.getOperator().getName();
    List<RexNode> operands = call.getOperands();
    if (call.getOperator() instanceof SqlUserDefinedFunction) {
      return Failure.ON_SOME_VALUES;
    }
    return switch (name) {
      case "DIALECT_QUOTIENT" -> neverIf(SqlTypeUtil.isApproximateNumeric(call.getType()));
      case "SIGNED_SUBSTR" -> Failure.NEVER;
      case "ABS", "ROUND", "TRUNCATE" ->
          hasText(call) ? Failure.ON_SOME_VALUES : Failure.ON_OVERFLOW;
      case "SUBSTRING" ->
          neverIf(
              SqlTypeUtil.isCharacter(operands.get(0).getType())
                  && SqlTypeUtil.isIntType(operands.get(1).getType())
                  && (operands.size() == 2 || sign(operands.get(2)) > 0));
      default ->
          neverIf(
              TOTAL_TEXT_FUNCTIONS.contains(name)
                  && Each.all(operands, text -> SqlTypeUtil.isCharacter(text.getType())));
    };
  }

  /** A decimal result has as many digits as it can need, unless that would be over the limit. */
  private static Failure arithmetic(RexCall call) {
    RelDataType result = call.getType();
    if (hasText(call)) {
      return Failure.ON_SOME_VALUES;
    }
    boolean hasRoom =
        call.isA(SqlKind.MOD)
            || (SqlTypeUtil.isDecimal(result)
                && result.getPrecision() < Decimals.MAX_DIGITS
                && !call.isA(SqlKind.FLOOR)
                && !call.isA(SqlKind.CEIL));
    return hasRoom ? Failure.NEVER : Failure.ON_OVERFLOW;
  }

  private static boolean hasText(RexCall call) {
    return Each.any(call.getOperands(), value -> SqlTypeUtil.isCharacter(value.getType()));
  }

  private static boolean needNoParsing(RelDataType a, RelDataType b) {
    return SqlTypeUtil.isNull(a)
        || SqlTypeUtil.isNull(b)
        || (SqlTypeUtil.isCharacter(a) == SqlTypeUtil.isCharacter(b)
            && a.getSqlTypeName() != SqlTypeName.ANY
            && b.getSqlTypeName() != SqlTypeName.ANY);
  }

  private static Failure cast(RelDataType from, RelDataType to) {
    boolean isNumber = SqlTypeUtil.isNumeric(from);
    if (widens(from, to)
        || SqlTypeUtil.equalSansNullability(from, to)
        || (isNumber && to.getSqlTypeName() == SqlTypeName.DOUBLE)
        || (SqlTypeUtil.isCharacter(to) && (isNumber || SqlTypeUtil.isDatetime(from)))
        || (from.getSqlTypeName() == SqlTypeName.TIMESTAMP && SqlTypeUtil.isDate(to))) {
      return Failure.NEVER;
    }
    boolean onlyTooLarge =
        (SqlTypeUtil.isExactNumeric(from) && SqlTypeUtil.isNumeric(to))
            || (SqlTypeUtil.isDatetime(from) && SqlTypeUtil.isDatetime(to));
    return onlyTooLarge ? Failure.ON_OVERFLOW : Failure.ON_SOME_VALUES;
  }

  /** Whether a cast is between texts, or to an exact number that holds every value of another. */
  public static boolean widens(RelDataType from, RelDataType to) {
    return (SqlTypeUtil.inCharFamily(from) && SqlTypeUtil.inCharFamily(to))
        || (isSignedExact(from)
            && isSignedExact(to)
            && to.getScale() >= from.getScale()
            && to.getPrecision() - to.getScale() >= from.getPrecision() - from.getScale()
            && (SqlTypeUtil.isDecimal(to) || SqlTypeUtil.isIntType(from)));
  }

  /** The digits of an unsigned type do not tell its range. */
  private static boolean isSignedExact(RelDataType type) {
    return SqlTypeUtil.isDecimal(type) || SqlTypeName.INT_TYPES.contains(type.getSqlTypeName());
  }

  /** The sign of a literal number, which may stand in casts that keep it; otherwise 0. */
  private static int sign(RexNode node) {
    if (node.isA(SqlKind.CAST)) {
      RexNode value = Expressions.operand(node, 0);
      return SqlTypeUtil.isNumeric(node.getType())
              && cast(value.getType(), node.getType()) == Failure.NEVER
          ? sign(value)
          : 0;
    }
    return node instanceof RexLiteral literal && literal.getValue() instanceof Number number
        ? (int) Math.signum(number.doubleValue())
        : 0;
  }

  private static Failure neverIf(boolean isTotal) {
    return isTotal ? Failure.NEVER : Failure.ON_SOME_VALUES;
  }

  /**
   * Whether a call can give another value each time, for the same operands. Calcite calls RAND
   * dynamic, as it does CURRENT_DATE and CURRENT_USER, which stand still during a query.
   */
  public static boolean isRandom(RexCall call) {
    SqlOperator operator = call.getOperator();
    return !operator.isDeterministic()
        || (operator.isDynamicFunction()
            && operator.getSyntax() != SqlSyntax.FUNCTION_ID
            && !SqlTypeUtil.isDatetime(call.getType()));
  }

  /** Whether a plan, or a subquery in it, takes a sample or makes a random call. */
  public static boolean isRandom(RelNode rel) {
    return !(rel instanceof Repeated)
        && (rel instanceof Sample
            || Each.any(Nodes.expressions(rel), Effects::hasRandom)
            || Each.any(rel.getInputs(), Effects::isRandom));
  }

  private static boolean hasRandom(RexNode expression) {
    return Expressions.contains(
        expression,
        call -> call instanceof RexSubQuery subquery ? isRandom(subquery.rel) : isRandom(call));
  }

  /** Whether running a plan twice gives the same rows, in whatever order its inputs arrive. */
  public static boolean isRepeatable(RelNode rel) {
    return isRepeatable(rel, ImmutableBitSet.range(Nodes.width(rel)));
  }

  /** The same, for one who reads only some columns of those rows. */
  public static boolean isRepeatable(RelNode rel, ImmutableBitSet columns) {
    if (rel instanceof Project project) {
      List<RexNode> values = Util.select(project.getProjects(), columns.asList());
      return Each.all(values, Effects::isRepeatable)
          && isRepeatable(project.getInput(), Expressions.columns(values));
    } else if (rel instanceof Filter filter) {
      return isRepeatable(filter.getCondition())
          && isRepeatable(
              filter.getInput(), columns.union(Expressions.columns(filter.getCondition())));
    } else if (rel instanceof Aggregate aggregate && !Opaque.is(aggregate)) {
      List<AggregateCall> calls =
          Each.map(
              Each.filter(columns.asList(), column -> column >= aggregate.getGroupCount()),
              column -> aggregate.getAggCallList().get(column - aggregate.getGroupCount()));
      return Each.all(calls, call -> isOrderFree(call.getAggregation(), arguments(aggregate, call)))
          && isRepeatable(
              aggregate.getInput(),
              ImmutableBitSet.of(RelOptUtil.getAllFields2(aggregate.getGroupSet(), calls)));
    } else if (rel instanceof Join join && Opaque.isOwnJoin(join)) {
      return isRepeatableJoin(join, columns);
    }
    return rel instanceof Repeated
        || (isRepeatableAlone(rel) && Each.all(rel.getInputs(), Effects::isRepeatable));
  }

  /** Which of an ASOF join's equally near rows wins depends on the columns that a copy keeps. */
  private static boolean isRepeatableJoin(Join join, ImmutableBitSet columns) {
    ImmutableBitSet left = ImmutableBitSet.range(Nodes.width(join.getLeft()));
    ImmutableBitSet shown = join.getJoinType().projectsRight() ? columns : columns.intersect(left);
    ImmutableBitSet read = shown.union(Expressions.columns(join.getCondition()));
    return (!(join instanceof NearestJoin) || left.contains(columns))
        && isRepeatable(join.getCondition())
        && isRepeatable(join.getLeft(), read.intersect(left))
        && isRepeatable(join.getRight(), read.except(left).shift(-left.length()));
  }

  private static boolean isRepeatable(RexNode expression) {
    return !hasRandom(expression)
        && !Expressions.contains(expression, e -> e instanceof RexOver over && !isOrderFree(over));
  }

  private static boolean isRepeatableAlone(RelNode rel) {
    if (rel instanceof Sort sort) {
      return !Nodes.isLimit(sort)
          || sort.getCollation().getKeys().containsAll(Util.range(Nodes.width(rel)));
    }
    return rel instanceof TableScan
        || rel instanceof Values
        || rel instanceof SetOp
        || rel instanceof Correlate
        || rel instanceof Uncollect
        || (rel.getInputs().isEmpty() && rel.getTable() != null);
  }

  private static boolean isOrderFree(RexOver over) {
    boolean seesTies = over.getWindow().isRows() && over.getAggOperator().allowsFraming();
    return !seesTies && isOrderFree(over.getAggOperator(), over.getOperands());
  }

  /** Floating-point addition depends on the order of its terms. */
  private static boolean isOrderFree(SqlAggFunction function, List<RexNode> arguments) {
    return ORDER_FREE_AGGREGATES.contains(function.getKind().name())
        || (SUMS.contains(function.getKind())
            && SqlTypeUtil.isExactNumeric(arguments.get(0).getType()));
  }
}
