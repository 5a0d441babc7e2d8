package dev.dovetail.exec.match;

import com.google.common.collect.Maps;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.memory.UnspillableMemory;
import dev.dovetail.exec.window.PagedRows;
import dev.dovetail.exec.window.Runs;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The output of MATCH_RECOGNIZE for some whole partitions, a batch at a time. */
final class Matches implements Iterator<Batch> {
  /** What a match holds for each of its rows: a variable, and some ways not yet tried. */
  private static final int BYTES_PER_MATCHED_ROW = 100;

  private final MatchSource match;
  private final Context context;
  private final PagedRows rows;
  private final Runs partitions;
  private final UnspillableMemory unspillable;
  private final Map<String, MatchFormula.Evaluator> definitions;
  private final List<MatchFormula.Evaluator> columns;
  private Partition partition;
  private int start;
  private long number;

  /** The last match, as each of its rows that are still to be put out sees it. */
  private Iterator<MatchView> pending = Collections.emptyIterator();

  Matches(MatchSource match, PagedRows rows, Context context) {
    this.match = match;
    this.context = context;
    this.rows = rows;
    this.partitions = new Runs(rows, match.keys);
    this.partition = new Partition(rows.cursor(), match.inputTypes, 0, 0);
    this.unspillable = new UnspillableMemory(context.reserve(), "one match of MATCH_RECOGNIZE");
    this.definitions =
        Map.copyOf(
            Maps.transformValues(match.definitions, formula -> formula.open(context.data())));
    this.columns = MatchFormula.openAll(match.columns, context.data());
  }

  @Override
  public boolean hasNext() {
    return pending.hasNext() || hasStart() || partition.start() + partition.size() < rows.size();
  }

  @Override
  public Batch next() {
    BatchBuilder output = new BatchBuilder(match.outputTypes, 0);
    while (!output.isFull() && hasNext()) {
      if (pending.hasNext()) {
        context.check();
        MatchView view = pending.next();
        output.appendRow(columns.stream().map(column -> column.value(view)).toArray());
      } else if (hasStart()) {
        attempt();
      } else {
        long first = partition.start() + partition.size();
        int size = Math.toIntExact(partitions.end(first) - first);
        partition = new Partition(partition.cursor(), partition.types(), first, size);
        start = 0;
        number = 1;
      }
    }
    return output.build();
  }

  private boolean hasStart() {
    return start < partition.size() && (start == 0 || !match.isStrictStart);
  }

  /** Looks for a match at one row. */
  private void attempt() {
    MatchedRows variables = new MatchedRows(match.members);
    MatchView open = new MatchView(partition, start, variables, 0, number);
    int rowsLeft = partition.size() - start;
    if (!match.pattern.match(
        variables,
        () -> variables.size() <= rowsLeft && takesLast(open.whole()),
        () -> !match.isStrictEnd || variables.size() == rowsLeft)) {
      start++;
      return;
    }
    int first = match.isAllRows ? Math.min(1, variables.size()) : variables.size();
    pending = IntStream.rangeClosed(first, variables.size()).mapToObj(open::upTo).iterator();
    number++;
    start = variables.size() == 0 ? start + 1 : resume(open.whole());
  }

  private boolean takesLast(MatchView view) {
    context.check();
    unspillable.add(
        Math.max(0, (long) BYTES_PER_MATCHED_ROW * view.running() - unspillable.bytes()));
    MatchFormula.Evaluator definition = definitions.get(view.rows().variable(view.running() - 1));
    return definition == null || Boolean.TRUE.equals(definition.value(view));
  }

  /** The row at which the next match may start. */
  private int resume(MatchView view) {
    String variable = match.skipTo;
    if (variable != null) {
      int row = view.rowOf(variable, match.skipsToFirst, 0);
      if (row <= view.start()) {
        throw new DataException(
            "AFTER MATCH SKIP TO " + variable + " leads to no row after the match's first");
      }
      return row;
    }
    return view.start() + (match.skipsPastLast ? view.running() : 1);
  }
}
