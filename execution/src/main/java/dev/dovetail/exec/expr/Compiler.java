package dev.dovetail.exec.expr;

import static java.util.Objects.requireNonNull;

import dev.dovetail.collect.Each;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.expr.ExactArithmetic.Operation;
import dev.dovetail.planner.logical.InlineFunction;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.calcite.DataContexts;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLambda;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlInternalOperators;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the kernels for expressions over one input.
 *
 * <p>Each call gets a precompiled kernel if there is one for its operator and types, and {@link
 * Generated} code if not. What does not depend on the row is computed once, what depends on one
 * text column once for each dictionary entry, and what occurs twice once for each batch.
 */
final class Compiler {
  /** A larger constant is computed when the query runs, since a plan is not in the budget. */
  private static final int MAX_FOLDED_BYTES = 16 << 10;

  private final RexBuilder rexBuilder;
  private final Conditions conditions = new Conditions(this);
  private final Map<RexNode, Kernel> compiled = new HashMap<>();
  private final Set<RexNode> repeated = new HashSet<>();
  private final BitSet textColumns = new BitSet();
  private boolean hasGenerated;

  /** Takes all the expressions that will be compiled, to find what they have in common. */
  Compiler(RexBuilder rexBuilder, List<? extends RexNode> roots) {
    this.rexBuilder = rexBuilder;
    findRepeats(roots, new HashSet<>());
  }

  private void findRepeats(List<? extends RexNode> nodes, Set<RexNode> seen) {
    for (RexNode node : nodes) {
      if (node instanceof RexCall call && !isPlainCondition(call)) {
        if (seen.add(call)) {
          findRepeats(call.getOperands(), seen);
        } else {
          repeated.add(call);
        }
      }
    }
  }

  /** Whether a call only compares columns and literals. Hashing it costs more than it can save. */
  private static boolean isPlainCondition(RexCall call) {
    boolean connects = call.isA(SqlKind.AND) || call.isA(SqlKind.OR);
    boolean isPlain = connects || call.isA(SqlKind.SEARCH) || call.isA(SqlKind.BINARY_COMPARISON);
    for (int i = 0; isPlain && i < call.operands.size(); i++) {
      isPlain =
          !(call.operands.get(i) instanceof RexCall inner) || (connects && isPlainCondition(inner));
    }
    return isPlain;
  }

  Kernel compile(RexNode node) {
    ColumnType type = ColumnType.of(node.getType());
    if (node instanceof RexInputRef input) {
      textColumns.set(input.getIndex(), type.layout() == ColumnType.Layout.TEXT);
      return new Column(type, input.getIndex());
    } else if (node instanceof RexDynamicParam parameter) {
      return new Constant.Parameter(type, parameter.getIndex());
    } else if (node instanceof RexLiteral literal) {
      Kernel kernel = Literals.kernel(literal, type);
      return kernel != null ? kernel : generate(node);
    } else if (node instanceof RexCall call && isPlainCondition(call)) {
      return compileFirst(node, type);
    }
    Kernel kernel = compiled.get(node);
    if (kernel == null) {
      kernel = compileFirst(node, type);
      compiled.put(node, kernel);
    }
    return kernel;
  }

  private Kernel compileFirst(RexNode node, ColumnType type) {
    StopCheck.current().run();
    Kernel kernel = node instanceof RexCall call ? call(call, type) : null;
    kernel = kernel == null ? generate(node) : finish(kernel);
    boolean isWorthSharing =
        kernel.dependence == Kernel.Dependence.ROW
            && !(kernel instanceof Column)
            && type.name() != SqlTypeName.BOOLEAN;
    return isWorthSharing && repeated.contains(node) ? new Shared(kernel) : kernel;
  }

  List<Kernel> compileAll(List<? extends RexNode> nodes) {
    List<Kernel> kernels = new ArrayList<>(nodes.size());
    for (RexNode node : nodes) {
      kernels.add(compile(node));
    }
    return kernels;
  }

  /** Compiles the body of a function, whose columns are not those of this compiler's input. */
  private Kernel apart(RexNode body, BiFunction<Compiler, RexNode, Kernel> method) {
    Compiler inner = new Compiler(rexBuilder, List.of(body));
    Kernel kernel = method.apply(inner, body);
    hasGenerated |= inner.hasGenerated;
    return kernel;
  }

  /** Compiles an expression that is used as a BOOLEAN, which a bare NULL is not by itself. */
  Kernel condition(RexNode node) {
    return SqlTypeUtil.isBoolean(node.getType())
        ? compile(node)
        : convert(node, rexBuilder.getTypeFactory().createSqlType(SqlTypeName.BOOLEAN));
  }

  /** Compiles an expression and casts it. */
  Kernel convert(RexNode node, RelDataType type) {
    Kernel kernel = compile(node);
    if (kernel.type.equals(ColumnType.of(type))) {
      return kernel;
    }
    RelDataType nullable = rexBuilder.getTypeFactory().createTypeWithNullability(type, true);
    return compile(rexBuilder.makeAbstractCast(nullable, node, false));
  }

  /** Returns the type in which two values of different types are compared, if there is one. */
  @Nullable RelDataType commonType(RelDataType left, RelDataType right) {
    if (SqlTypeUtil.isCharacter(left) != SqlTypeUtil.isCharacter(right)
        && !SqlTypeUtil.isNull(left)
        && !SqlTypeUtil.isNull(right)) {
      return SqlTypeUtil.isCharacter(left) ? right : left;
    } else if (SqlTypeUtil.isDate(left) != SqlTypeUtil.isDate(right)
        && SqlTypeUtil.isDatetime(left)
        && SqlTypeUtil.isDatetime(right)) {
      return SqlTypeUtil.isDate(left) ? right : left;
    }
    return rexBuilder.getTypeFactory().leastRestrictive(List.of(left, right));
  }

  /** Makes a kernel run no more often than its value can change. */
  Kernel finish(Kernel kernel) {
    boolean isOfOneText =
        kernel.dependence == Kernel.Dependence.ROW
            && kernel.columns.cardinality() == 1
            && textColumns.get(kernel.columns.nth(0));
    return isOfOneText && !(kernel instanceof Column || kernel instanceof PerEntry)
        ? new PerEntry(kernel)
        : fold(kernel);
  }

  /** Turns a kernel that reads no column into a constant. */
  static Kernel fold(Kernel kernel) {
    if (kernel instanceof Constant || kernel.dependence.compareTo(Kernel.Dependence.ROW) >= 0) {
      return kernel;
    } else if (kernel.dependence == Kernel.Dependence.QUERY) {
      return new Constant.Deferred(kernel);
    }
    try {
      Vector value = kernel.evaluate(Constant.ONE_ROW, new KernelState(DataContexts.EMPTY));
      return value.variableBytes(null, 1) > MAX_FOLDED_BYTES
          ? new Constant.Deferred(kernel)
          : new Constant.Literal(kernel.type, kernel.type.get(value, 0));
    } catch (DataException e) {
      // It is an error only if some row gets to it.
      return new Constant.Deferred(kernel);
    }
  }

  boolean hasGenerated() {
    return hasGenerated;
  }

  private Kernel generate(RexNode node) {
    hasGenerated = true;
    return finish(Generated.of(node, this::compile, rexBuilder));
  }

  private @Nullable Kernel call(RexCall call, ColumnType type) {
    List<RexNode> operands = call.getOperands();
    if (call.isA(SqlKind.BINARY_COMPARISON)) {
      return conditions.comparison(call);
    } else if (call.getOperator() == SqlStdOperatorTable.JSON_VALUE && Numbers.isNumber(type)) {
      // Calcite's code fails unless the parser happened to choose the class of the type.
      RelDataType text = rexBuilder.getTypeFactory().createSqlType(SqlTypeName.VARCHAR);
      return convert(
          call.clone(rexBuilder.getTypeFactory().createTypeWithNullability(text, true), operands),
          call.getType());
    } else if (call.getOperator() instanceof InlineFunction function) {
      return new InlineCall(apart(function.body(), Compiler::compile), compileAll(operands));
    } else if (call.getOperator() == SqlLibraryOperators.EXISTS) {
      RelDataType element = requireNonNull(operands.get(0).getType().getComponentType());
      RexNode body = AnyMatch.body((RexLambda) operands.get(1), element);
      return new AnyMatch(compile(operands.get(0)), apart(body, Compiler::condition));
    } else if (call.getOperator() == SqlInternalOperators.THROW_UNLESS) {
      return new Assertion(condition(operands.get(0)), compile(operands.get(1)));
    }
    return switch (call.getKind()) {
      case AND, OR -> conditions.connective(call);

      case SEARCH -> conditions.search(call, rexBuilder);
      case NOT -> not(operands.get(0));
      case IS_TRUE, IS_NOT_TRUE, IS_FALSE, IS_NOT_FALSE ->
          new TruthTest(call.getKind(), condition(operands.get(0)));
      case IS_NULL, IS_NOT_NULL -> new TruthTest(call.getKind(), compile(operands.get(0)));
      case CASE, COALESCE -> choice(call, type);
      case CAST ->
          operands.size() > 1
              ? TimeFormats.of(type, compile(operands.get(0)), compile(operands.get(1)))
              : Casts.of(
                  compile(operands.get(0)),
                  type,
                  rexBuilder.getTypeFactory().getTypeSystem().roundingMode());
      case SAFE_CAST ->
          operands.size() > 1
              ? null
              : Try.cast(
                  compile(operands.get(0)),
                  type,
                  rexBuilder.getTypeFactory().getTypeSystem().roundingMode());
      case PLUS, CHECKED_PLUS -> arithmetic(call, type, Operation.ADD);
      case MINUS, CHECKED_MINUS -> arithmetic(call, type, Operation.SUBTRACT);
      case TIMES, CHECKED_TIMES -> arithmetic(call, type, Operation.MULTIPLY);
      case DIVIDE, CHECKED_DIVIDE -> arithmetic(call, type, Operation.DIVIDE);
      case MOD -> arithmetic(call, type, Operation.REMAINDER);
      case PLUS_PREFIX -> convert(operands.get(0), call.getType());
      case MINUS_PREFIX, CHECKED_MINUS_PREFIX ->
          Numbers.isNumber(type) || Times.isInterval(type)
              ? Numbers.negate(type, convert(operands.get(0), call.getType()))
              : null;
      case REINTERPRET -> {
        Kernel operand = compile(operands.get(0));
        yield Times.isInterval(operand.type) && type.name() == SqlTypeName.BIGINT
            ? new LongFormula(
                type, operand, Times.unitsPerCalciteUnit(operand.type), (x, y) -> x / y)
            : null;
      }
      case EXTRACT ->
          TimeUnits.extract(type, TimeUnits.of(operands.get(0)), compile(operands.get(1)));
      default ->
          Each.any(operands, operand -> operand.isA(SqlKind.LAMBDA) || operand.isA(SqlKind.DEFAULT))
              ? null
              : Functions.of(call, type, compileAll(operands));
    };
  }

  /** Pushes NOT inward, where it costs nothing and ranges can merge. */
  private Kernel not(RexNode operand) {
    if (operand instanceof RexCall call) {
      SqlOperator operator = call.getOperator();
      List<RexNode> terms = call.getOperands();
      if (operator == SqlStdOperatorTable.LIKE
          && Each.all(terms, term -> SqlTypeUtil.isCharacter(term.getType()))) {
        return Like.of(compileAll(terms), true);
      }
    }
    RexNode negation = negate(operand);
    return negation.isA(SqlKind.NOT) && ((RexCall) negation).getOperands().get(0) == operand
        ? new TruthTest(SqlKind.NOT, condition(operand))
        : condition(negation);
  }

  private RexNode negate(RexNode node) {
    if (node instanceof RexCall call) {
      List<RexNode> terms = call.getOperands();
      switch (call.getKind()) {
        case NOT -> {
          return terms.get(0);
        }
        case AND, OR -> {
          SqlOperator dual =
              call.isA(SqlKind.AND) ? SqlStdOperatorTable.OR : SqlStdOperatorTable.AND;
          return rexBuilder.makeCall(call.getType(), dual, Each.map(terms, this::negate));
        }
        case EQUALS,
            NOT_EQUALS,
            LESS_THAN,
            LESS_THAN_OR_EQUAL,
            GREATER_THAN,
            GREATER_THAN_OR_EQUAL -> {
          return rexBuilder.makeCall(
              call.getType(),
              RelOptUtil.op(call.getKind().negateNullSafe(), call.getOperator()),
              terms);
        }
        default -> {}
      }
    }
    return rexBuilder.makeCall(node.getType(), SqlStdOperatorTable.NOT, List.of(node));
  }

  private Kernel choice(RexCall call, ColumnType type) {
    boolean isCoalesce = call.isA(SqlKind.COALESCE);
    List<Kernel> kernels = new ArrayList<>();
    for (RexNode operand : call.getOperands()) {
      boolean isCondition = !isCoalesce && RexUtil.isCasePredicate(call, kernels.size());
      kernels.add(isCondition ? condition(operand) : convert(operand, call.getType()));
    }
    return new Case(type, isCoalesce, kernels);
  }

  private @Nullable Kernel arithmetic(RexCall call, ColumnType type, Operation operation) {
    Kernel left = compile(call.getOperands().get(0));
    Kernel right = compile(call.getOperands().get(1));
    if (left.type.name() == SqlTypeName.NULL || right.type.name() == SqlTypeName.NULL) {
      return new Constant.Literal(type, null);
    }
    List<ColumnType> types = List.of(type, left.type, right.type);
    if (Each.all(types, each -> Numbers.isExact(each) || Times.isInterval(each))
        || (Numbers.isApproximate(type) && Each.all(types, Numbers::isNumber))) {
      return Numbers.arithmetic(type, operation, left, right);
    }
    if (Times.isInterval(type) && Each.any(types, Numbers::isApproximate)) {
      Kernel units = Numbers.arithmetic(ColumnType.DOUBLE, operation, left, right);
      return Numbers.round(type, units, 0, RoundingMode.HALF_UP);
    }
    return operation == Operation.ADD || operation == Operation.SUBTRACT
        ? Times.add(type, left, right, operation == Operation.SUBTRACT)
        : null;
  }
}
