package dev.dovetail.exec.match;

import com.google.common.collect.Iterables;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.window.Cutter;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.core.Match;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.jspecify.annotations.Nullable;

/** Runs MATCH_RECOGNIZE over rows that are sorted by its partition keys, and then in its order. */
public final class MatchSource implements Source, Serializable {
  private static final long serialVersionUID = 1L;

  final int[] keys;
  final List<ColumnType> inputTypes;
  final List<ColumnType> outputTypes;
  final RowPattern pattern;

  /** The variables that each variable and each subset stands for. */
  final Map<String, Set<String>> members = new HashMap<>();

  final Map<String, MatchFormula> definitions = new HashMap<>();
  final List<MatchFormula> columns = new ArrayList<>();
  final boolean isStrictStart;
  final boolean isStrictEnd;
  final boolean isAllRows;

  /** The variable that AFTER MATCH SKIP TO names, if any. */
  final @Nullable String skipTo;

  final boolean skipsToFirst;
  final boolean skipsPastLast;

  public MatchSource(Match match) {
    if (match.getInterval() != null) {
      throw RowPattern.unsupported("WITHIN");
    }
    RexBuilder rex = match.getCluster().getRexBuilder();
    this.keys = match.getPartitionKeys().toArray();
    this.inputTypes = ColumnType.ofFields(match.getInput().getRowType());
    this.outputTypes = ColumnType.ofFields(match.getRowType());
    this.pattern = new RowPattern(match.getPattern());
    match.getSubsets().forEach((name, variables) -> members.put(name, Set.copyOf(variables)));
    pattern.variables().forEach(variable -> members.put(variable, Set.of(variable)));
    match
        .getPatternDefinitions()
        .forEach((name, condition) -> definitions.put(name, MatchFormula.of(condition, rex)));
    List<String> inputNames = match.getInput().getRowType().getFieldNames();
    for (String name : match.getRowType().getFieldNames()) {
      RexNode measure = match.getMeasures().get(name);
      columns.add(
          measure != null
              ? MatchFormula.of(measure, rex)
              : MatchFormula.ofInput(Iterables.indexOf(inputNames, name::equalsIgnoreCase)));
    }
    this.isStrictStart = match.isStrictStart();
    this.isStrictEnd = match.isStrictEnd();
    this.isAllRows = match.isAllRows();
    RexNode after = match.getAfter();
    this.skipTo =
        after instanceof RexCall skip ? RexLiteral.stringValue(skip.getOperands().get(0)) : null;
    this.skipsToFirst = after.isA(SqlKind.SKIP_TO_FIRST);
    this.skipsPastLast =
        after instanceof RexLiteral option
            && option.getValue() == SqlMatchRecognize.AfterOption.SKIP_PAST_LAST_ROW;
  }

  @Override
  public Flow start(Context context, List<Operator> inputs, List<FilterUse> filters) {
    return Cutter.flow(context, inputs.get(0), keys, (cut, own) -> new Matches(this, cut, own));
  }
}
