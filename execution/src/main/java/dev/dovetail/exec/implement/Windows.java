package dev.dovetail.exec.implement;

import com.google.common.base.Preconditions;
import com.google.common.collect.ImmutableList;
import dev.dovetail.exec.sort.SortKey;
import dev.dovetail.exec.window.FirstRows;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.RankLimit;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.physical.PhysicalProject;
import dev.dovetail.planner.physical.Size;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.rex.RexWindowExclusion;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/**
 * Plans a projection with window functions: a projection that computes their operands and keys, one
 * stage for each sort that they need, and a projection over the results. {@code x / SUM(x + 1) OVER
 * (PARTITION BY k)} becomes {@code x, x + 1, k} below, one stage that appends {@code SUM($1) OVER
 * (PARTITION BY $2)}, and {@code $0 / $3} above.
 *
 * <p>DISTINCT and MODE need no table of values where the frames are anchored at one end of the
 * partition. A stage before numbers the occurrences of each value from that end. DISTINCT then
 * takes the first occurrences, and MODE the value with the highest number.
 */
final class Windows {
  /** Each sort carries all columns, so the plan grows with the square of their number. */
  private static final int MAX_SORTS = 256;

  /** DISTINCT changes nothing for these. */
  private static final Set<SqlKind> IDEMPOTENT =
      EnumSet.of(SqlKind.MIN, SqlKind.MAX, SqlKind.ANY_VALUE, SqlKind.BIT_AND, SqlKind.BIT_OR);

  /** Those that take DISTINCT, and for which a NULL is the same as no row. */
  private static final Set<SqlKind> SKIP_NULLS =
      EnumSet.of(
          SqlKind.COUNT,
          SqlKind.SUM,
          SqlKind.SUM0,
          SqlKind.AVG,
          SqlKind.VAR_POP,
          SqlKind.VAR_SAMP,
          SqlKind.STDDEV_POP,
          SqlKind.STDDEV_SAMP,
          SqlKind.BIT_XOR,
          SqlKind.LISTAGG,
          SqlKind.COLLECT);

  private final RexBuilder rex;
  private final List<RexNode> below = new ArrayList<>();

  private Windows(RexBuilder rex) {
    this.rex = rex;
  }

  static PhysicalNode project(PhysicalNode input, Project project, boolean byPartition, Size size) {
    return new Windows(input.getCluster().getRexBuilder()).plan(input, project, byPartition, size);
  }

  /** Puts {@link FirstRows} on a node, whose columns stay as they are. */
  static PhysicalNode firstRows(RankLimit limit, PhysicalNode input) {
    Windows windows = new Windows(input.getCluster().getRexBuilder());
    List<RexNode> columns = Nodes.columns(input);
    windows.below.addAll(columns);
    RexWindow window = limit.rank().getWindow();
    List<Integer> keys =
        Stages.indexes(window.partitionKeys.stream().map(windows::column).toList());
    RexFieldCollation leading = window.orderKeys.get(0);
    SortKey order =
        new SortKey(
            ((RexInputRef) windows.column(leading.left)).getIndex(),
            leading.getDirection().isDescending(),
            leading.getNullDirection() == RelFieldCollation.NullDirection.FIRST);
    PhysicalNode rows = Stages.project(input, List.copyOf(windows.below));
    PhysicalNode first =
        new SourceNode(
                List.of(rows),
                rows.getRowType(),
                SourceNode.outline(
                    "PARTITION TOP-N [" + limit.rows() + "]",
                    rows.getRowType(),
                    Nodes.columns(rows)),
                input.size(),
                new FirstRows(keys, order, limit.rows(), limit.isDense()))
            .partitionedBy(keys);
    return new PhysicalProject(first, columns, input.getRowType(), input.size());
  }

  static boolean isPercentile(RexOver over) {
    return over.isA(EnumSet.of(SqlKind.PERCENTILE_CONT, SqlKind.PERCENTILE_DISC));
  }

  private PhysicalNode plan(PhysicalNode input, Project project, boolean byPartition, Size size) {
    List<RexNode> values = project.getProjects();
    Map<RexOver, RexOver> calls = new LinkedHashMap<>();
    replace(values, over -> calls.computeIfAbsent(over, this::onColumns));
    Stages stages = new Stages(Stages.project(input, List.copyOf(below)), byPartition);
    calls.replaceAll((over, call) -> prepare(call, stages));
    List<List<RexOver>> sorts = new ArrayList<>();
    calls.values().stream()
        .distinct()
        .sorted(Comparator.comparingInt(call -> -call.getWindow().orderKeys.size()))
        .forEach(call -> addToSort(call, sorts));
    Preconditions.checkArgument(
        sorts.size() <= MAX_SORTS,
        "The windows of one SELECT may need at most %s different sorts",
        MAX_SORTS);
    int first = Nodes.width(stages.top());
    sorts.forEach(stages::appendWindows);
    List<RexOver> results = sorts.stream().flatMap(List::stream).toList();
    List<RexNode> above =
        replace(values, over -> stages.column(first + results.indexOf(calls.get(over))));
    return new PhysicalProject(stages.top(), above, project.getRowType(), size);
  }

  /** Replaces the window functions, and makes the columns outside them those of the stages. */
  private List<RexNode> replace(List<RexNode> values, Function<RexOver, RexNode> replacement) {
    return new RexShuttle() {
      @Override
      public RexNode visitOver(RexOver over) {
        return replacement.apply(over);
      }

      @Override
      public RexNode visitInputRef(RexInputRef ref) {
        return column(ref);
      }
    }.apply(values);
  }

  private RexOver onColumns(RexOver over) {
    List<RexNode> operands = new ArrayList<>(over.operands);
    boolean hasDefault = over.isA(EnumSet.of(SqlKind.LEAD, SqlKind.LAG)) && operands.size() == 3;
    if (hasDefault) {
      operands.set(2, asDefault(operands.get(2), operands.get(0).getType()));
    }
    RexOver typed =
        hasDefault
            ? Stages.over(
                rex,
                over.getAggOperator(),
                over.getType(),
                operands,
                over.getWindow(),
                over.getWindow().orderKeys,
                over.ignoreNulls())
            : over;
    return (RexOver) new OperandsToColumns().visitOver(typed);
  }

  /** Converts the default of LEAD or LAG. Text is not cut to the length of the values. */
  private RexNode asDefault(RexNode value, RelDataType type) {
    return SqlTypeUtil.isCharacter(type) && SqlTypeUtil.isCharacter(value.getType())
        ? value
        : Expressions.cast(rex, value, rex.getTypeFactory().createTypeWithNullability(type, true));
  }

  /** A call that gives the same values, and that the stages below may have made easier. */
  private RexOver prepare(RexOver call, Stages stages) {
    RexWindow window = call.getWindow();
    boolean anchored =
        (window.getLowerBound().isUnbounded() || window.getUpperBound().isUnbounded())
            && window.getExclude() == RexWindowExclusion.EXCLUDE_NO_OTHER;
    if (isPercentile(call)) {
      return percentile(call);
    } else if (call.isDistinct() && call.isA(IDEMPOTENT)) {
      return Stages.over(
          rex,
          call.getAggOperator(),
          call.getType(),
          call.operands,
          window,
          window.orderKeys,
          false);
    }
    boolean countsValues = call.isDistinct() ? call.isA(SKIP_NULLS) : call.isA(SqlKind.MODE);
    return anchored && countsValues ? byOccurrence(call, stages) : call;
  }

  private RexOver byOccurrence(RexOver call, Stages stages) {
    RexWindow window = call.getWindow();
    UnaryOperator<RexFieldCollation> fromAnchor =
        window.getLowerBound().isUnbounded() ? key -> key : Windows::reverse;
    List<RexNode> same = new ArrayList<>(window.partitionKeys);
    stages.colocate(Stages.indexes(same));
    same.addAll(call.operands);
    RexInputRef occurrence =
        stages.appendOccurrence(same, window.orderKeys.stream().map(fromAnchor).toList());
    List<RexFieldCollation> order = new ArrayList<>(window.orderKeys);
    if (window.isRows()) {
      // Among peers too, the occurrences must come in the order of their numbers.
      order.add(fromAnchor.apply(Stages.ascending(occurrence)));
    }
    SqlAggFunction function = call.getAggOperator();
    List<RexNode> operands = new ArrayList<>(call.operands);
    if (call.isDistinct()) {
      operands.set(
          0, stages.append(Expressions.onlyIf(rex, stages.isFirst(occurrence), operands.get(0))));
    } else {
      function = SqlStdOperatorTable.ARG_MAX;
      operands.add(occurrence);
    }
    return Stages.over(rex, function, call.getType(), operands, window, order, false);
  }

  private static RexFieldCollation reverse(RexFieldCollation key) {
    return Stages.orderKey(
        key.left,
        !key.getDirection().isDescending(),
        key.getNullDirection() != RelFieldCollation.NullDirection.FIRST);
  }

  /** {@code PERCENTILE_CONT(x, 0.5) OVER (PARTITION BY k)}, with the partition sorted by x. */
  private RexOver percentile(RexOver call) {
    RexWindow window = call.getWindow();
    boolean isWhole =
        window.getLowerBound().isUnbounded()
            && (window.getUpperBound().isUnbounded()
                || (!window.isRows() && window.orderKeys.isEmpty()))
            && window.getExclude() == RexWindowExclusion.EXCLUDE_NO_OTHER;
    if (!isWhole || call.operands.size() != 2) {
      throw new UnsupportedOperationException(
          call.getAggOperator().getName() + " takes no ORDER BY and no frame in OVER");
    }
    RexWindow whole =
        rex.makeWindow(
            window.partitionKeys,
            ImmutableList.of(),
            RexWindowBounds.UNBOUNDED_PRECEDING,
            RexWindowBounds.UNBOUNDED_FOLLOWING,
            false,
            RexWindowExclusion.EXCLUDE_NO_OTHER);
    List<RexFieldCollation> order = List.of(Stages.ascending(call.operands.get(0)));
    return Stages.over(
        rex, call.getAggOperator(), call.getType(), call.operands, whole, order, false);
  }

  private static void addToSort(RexOver call, List<List<RexOver>> sorts) {
    RexWindow window = call.getWindow();
    for (List<RexOver> sort : sorts) {
      RexWindow first = sort.get(0).getWindow();
      if (first.partitionKeys.equals(window.partitionKeys)
          && Util.startsWith(first.orderKeys, window.orderKeys)) {
        sort.add(call);
        return;
      }
    }
    sorts.add(new ArrayList<>(List.of(call)));
  }

  private RexNode column(RexNode expression) {
    if (!below.contains(expression)) {
      below.add(expression);
    }
    return new RexInputRef(below.indexOf(expression), expression.getType());
  }

  /** Replaces each whole operand, key and bound of a window by a column. */
  private final class OperandsToColumns extends RexShuttle {
    @Override
    public RexNode visitCall(RexCall call) {
      return column(call);
    }

    @Override
    public RexNode visitInputRef(RexInputRef ref) {
      return column(ref);
    }

    @Override
    public RexNode visitLiteral(RexLiteral literal) {
      return column(literal);
    }

    @Override
    public RexNode visitDynamicParam(RexDynamicParam parameter) {
      return column(parameter);
    }

    @Override
    public RexNode visitFieldAccess(RexFieldAccess access) {
      return column(access);
    }
  }
}
