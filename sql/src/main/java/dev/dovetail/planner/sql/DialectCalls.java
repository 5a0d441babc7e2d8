package dev.dovetail.planner.sql;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.options.Options.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.fun.SqlTrimFunction;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlValidator;
import org.jspecify.annotations.Nullable;

/**
 * Gives each call of a statement the meaning that its dialect's {@link FunctionTable} has for it,
 * before validation. A schema's own function comes before the table's.
 */
final class DialectCalls {
  private static final Set<SqlOperator> ARITHMETIC =
      Set.of(
          SqlStdOperatorTable.PLUS,
          SqlStdOperatorTable.MINUS,
          SqlStdOperatorTable.MULTIPLY,
          SqlStdOperatorTable.DIVIDE,
          SqlStdOperatorTable.PERCENT_REMAINDER);

  private static final Map<SqlTrimFunction.Flag, String> TRIMS =
      Map.of(
          SqlTrimFunction.Flag.BOTH, "trim",
          SqlTrimFunction.Flag.LEADING, "ltrim",
          SqlTrimFunction.Flag.TRAILING, "rtrim");

  private static final Set<String> CLOCK_READERS =
      Tokens.words(
          """
          DATE DATE_FORMAT DAY DAY_OF_MONTH DAY_OF_WEEK DAY_OF_YEAR DOW DOY EXTRACT FORMAT_DATETIME
          HOUR MINUTE MONTH QUARTER WEEK WEEK_OF_YEAR YEAR
          """);

  private final SqlValidator validator;
  private final Dialect dialect;
  private final FunctionTable table;
  private final UnaryOperator<SqlNode> rewriter = this::rewrite;

  /** The bodies of aggregates that compute with other aggregates, such as {@code EXP(AVG(...))}. */
  private final Set<SqlNode> formulas = Sets.newIdentityHashSet();

  DialectCalls(SqlValidator validator) {
    this.validator = validator;
    dialect = DialectConformance.dialectOf(validator);
    table = FunctionTable.of(dialect);
  }

  /** Whether there may be a call to rewrite. Calcite's dialect redefines no operator. */
  static boolean mayChange(StatementOutline outline, Dialect dialect) {
    FunctionTable table = FunctionTable.of(dialect);
    return dialect != Dialect.CALCITE
        || Each.any(outline.functions(), call -> table.has(call.getOperator().getName()));
  }

  SqlNode rewrite(SqlNode written) {
    SqlNode node = SqlTrees.replaceChildren(written, rewriter);
    if (!(node instanceof SqlBasicCall call) || call.getOperator() instanceof Marker) {
      return node;
    }
    SqlOperator operator = call.getOperator();
    if (dialect == Dialect.TRINO) {
      if (readsClock(call)) {
        SqlTrees.replaceChildren(call, this::asClock);
      }
      call.getOperandList().forEach(DialectCalls::sortNullsLast);
      SqlCall average = TrinoAverage.around(call);
      if (average != call) {
        return average;
      }
    }
    return switch (call.getKind()) {
      case CAST, SAFE_CAST ->
          call.operandCount() == 2 && call.operand(1) instanceof SqlDataTypeSpec
              ? operator(call)
              : call;
      case OR -> Each.all(call.getOperandList(), DialectCalls::mayBeText) ? operator(call) : call;
      case LIKE -> dialect == Dialect.IMPALA ? withBackslashEscape(call) : call;
      case EXTRACT -> extract(call);
      case FILTER, OVER ->
          formulas.contains(call.operand(0))
              ? formula(onEachAggregate(call, call.operand(0)))
              : call;
      // The parser gives the call's own position to the space that it fills in.
      case TRIM ->
          call.operand(1).getParserPosition().equals(call.getParserPosition())
              ? asFunction(
                  call,
                  TRIMS.getOrDefault(
                      call.<SqlLiteral>operand(0).getValueAs(SqlTrimFunction.Flag.class), ""),
                  call.operand(2))
              : call;
      default -> {
        if (ARITHMETIC.contains(operator)) {
          yield operator(call);
        }
        yield operator instanceof SqlFunction function && isDefined(function)
            ? function(call)
            : call;
      }
    };
  }

  private static boolean readsClock(SqlCall call) {
    return CLOCK_READERS.contains(Ascii.toUpperCase(call.getOperator().getName()))
        || (call.getKind() == SqlKind.CAST
            && call.operand(1) instanceof SqlDataTypeSpec type
            && Set.of("DATE", "TIMESTAMP").contains(type.getTypeName().toString()));
  }

  /**
   * There is no timestamp with a zone. So AT TIME ZONE stays an unknown function, except where only
   * the clock of that zone is read.
   */
  private SqlNode asClock(SqlNode operand) {
    return operand instanceof SqlCall call
            && call.getOperator().getName().equalsIgnoreCase("AT_TIMEZONE")
        ? new MacroOperator("_clock", table, null)
            .createCall(call.getParserPosition(), call.getOperandList())
        : operand;
  }

  private static boolean mayBeText(SqlNode operand) {
    return !(operand instanceof SqlCall call)
        || call.getOperator() instanceof SqlFunction
        || call.getOperator() instanceof Marker
        || call.getKind() == SqlKind.CASE;
  }

  /** An operator keeps its standard meaning for the operands that the table does not mention. */
  private SqlNode operator(SqlCall call) {
    String name = call.getOperator().getName();
    boolean needsInference =
        Each.any(
            call.getOperandList(),
            operand -> operand instanceof SqlDynamicParam || SqlUtil.isNullLiteral(operand, false));
    return table.has(name) && !needsInference
        ? new MacroOperator(name, table, call.getOperator())
            .createCall(call.getParserPosition(), call.getOperandList())
        : call;
  }

  private boolean isDefined(SqlFunction function) {
    if (!table.has(function.getName())
        || !function.getNameAsId().isSimple()
        || function.getFunctionType().isTableFunction()) {
      return false;
    }
    // Without a dialect, the table only fills gaps in the libraries.
    SqlOperatorTable first =
        dialect == Dialect.CALCITE
            ? validator.getOperatorTable()
            : validator.getCatalogReader().unwrapOrThrow(SqlOperatorTable.class);
    return overloads(function, first, validator).isEmpty();
  }

  static List<SqlOperator> overloads(
      SqlFunction function, SqlOperatorTable in, SqlValidator validator) {
    List<SqlOperator> overloads = new ArrayList<>();
    in.lookupOperatorOverloads(
        function.getNameAsId(),
        function.getFunctionType(),
        SqlSyntax.FUNCTION,
        overloads,
        validator.getCatalogReader().nameMatcher());
    return overloads;
  }

  private SqlNode function(SqlCall call) {
    String name = call.getOperator().getName();
    SqlParserPos pos = call.getParserPosition();
    SqlLiteral quantifier = call.getFunctionQuantifier();
    if (!table.named(name).get(0).isAggregate) {
      if (quantifier != null) {
        throw new SqlTextException(name + " is no aggregate, and takes no " + quantifier, pos);
      }
      return new MacroOperator(name, table, null).createCall(pos, call.getOperandList());
    }
    SqlCall body =
        (SqlCall)
            table.named(name).stream()
                .filter(macro -> macro.takes(call.operandCount()))
                .findFirst()
                .orElseThrow(
                    () -> MacroOperator.mismatch(call, table, call.operandCount() + " arguments"))
                .expand(
                    call.getOperandList(),
                    pos,
                    operator -> MacroOperator.resolve(operator, table, validator));
    if (quantifier == null) {
      return isAggregate(body) ? body : formula(body);
    } else if (!body.getOperator().isAggregator() || body.operand(0) != call.operand(0)) {
      throw new SqlTextException(name + " with " + quantifier + " is not supported", pos);
    }
    return body.getOperator().createCall(quantifier, pos, body.getOperandList());
  }

  private static boolean isAggregate(SqlNode node) {
    return node instanceof SqlCall call
        && (call.getOperator().isAggregator()
            || call.isA(Set.of(SqlKind.WITHIN_GROUP, SqlKind.FILTER)));
  }

  private SqlNode formula(SqlNode body) {
    formulas.add(body);
    return body;
  }

  /** Moves a FILTER or an OVER from a formula to the aggregates in it. */
  private static SqlNode onEachAggregate(SqlCall clause, SqlNode node) {
    return isAggregate(node)
        ? clause
            .getOperator()
            .createCall(clause.getParserPosition(), node, SqlTrees.copy(clause.operand(1)))
        : SqlTrees.replaceChildren(node, child -> onEachAggregate(clause, child));
  }

  /** Calcite leaves {@code defaultNullCollation} out of an aggregate's own ORDER BY. */
  private static void sortNullsLast(@Nullable SqlNode operand) {
    if (operand instanceof SqlNodeList keys) {
      SqlTrees.replaceChildren(
          keys,
          key ->
              key.getKind() == SqlKind.DESCENDING
                  ? SqlStdOperatorTable.NULLS_LAST.createCall(key.getParserPosition(), key)
                  : key);
    }
  }

  /** Both engines have a function for each field. Only that for milliseconds means another. */
  private SqlNode extract(SqlCall call) {
    SqlIntervalQualifier field = call.operand(0);
    String name = field.timeFrameName == null ? field.getStartUnit().name() : field.timeFrameName;
    return dialect == Dialect.CALCITE || name.equals(TimeUnit.MILLISECOND.name())
        ? call
        : asFunction(call, name, call.operand(1));
  }

  private SqlNode asFunction(SqlCall call, String name, SqlNode operand) {
    return table.has(name)
        ? new MacroOperator(name, table, null).createCall(call.getParserPosition(), operand)
        : call;
  }

  private static SqlNode withBackslashEscape(SqlCall like) {
    SqlParserPos pos = like.getParserPosition();
    return like.operandCount() > 2
            || (like.operand(1) instanceof SqlCharStringLiteral pattern
                && !pattern.getValueAs(String.class).contains("\\"))
        ? like
        : like.getOperator()
            .createCall(
                pos, like.operand(0), like.operand(1), SqlLiteral.createCharString("\\", pos));
  }
}
