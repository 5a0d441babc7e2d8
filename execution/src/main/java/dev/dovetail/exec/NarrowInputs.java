package dev.dovetail.exec;

import com.google.common.collect.Sets;
import dev.dovetail.collect.Each;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.table.ColumnarTable;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.physical.PhysicalAggregate;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalFilter;
import dev.dovetail.planner.physical.PhysicalJoin;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.physical.PhysicalProject;
import dev.dovetail.planner.physical.PhysicalScan;
import dev.dovetail.planner.physical.PhysicalUnion;
import dev.dovetail.stats.ExactRowCount;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.Table;
import org.apache.calcite.sql.SqlKind;

/**
 * Finds the build sides and the inputs of unions that are too small to keep all threads busy, such
 * as the dimensions of a star, so that they can run side by side when the query starts.
 *
 * <p>Such an input reads one table and waits for no runtime filter. It runs even if the query turns
 * out not to need it, so nothing in it may fail, even by overflow.
 */
final class NarrowInputs {
  /** A smaller table is read before a helper wakes. */
  private static final int MIN_ROWS = Batch.TARGET_ROWS;

  private static final int MAX_ROWS_PER_THREAD = 4 * Batch.TARGET_ROWS;

  private static final Set<SqlKind> HARMLESS_CALLS =
      Set.of(SqlKind.COUNT, SqlKind.MIN, SqlKind.MAX);

  private final long maxRows;
  private final Set<PhysicalNode> found = Sets.newIdentityHashSet();

  private NarrowInputs(int threads) {
    this.maxRows = (long) MAX_ROWS_PER_THREAD * threads;
  }

  /** None, or at least two. */
  static Set<PhysicalNode> of(PhysicalNode root, int threads) {
    NarrowInputs inputs = new NarrowInputs(threads);
    if (threads > 1) {
      inputs.search(root);
    }
    return inputs.found.size() > 1 ? inputs.found : Set.of();
  }

  private void search(PhysicalNode node) {
    for (int i = 0; i < node.getInputs().size(); i++) {
      PhysicalNode input = node.input(i);
      boolean isBuild = node instanceof PhysicalJoin join && input == join.build();
      PhysicalNode sent = input instanceof PhysicalExchange ? input.input(0) : input;
      if ((isBuild || node instanceof PhysicalUnion) && isNarrow(sent)) {
        found.add(sent);
      } else {
        search(input);
      }
    }
  }

  private boolean isNarrow(PhysicalNode node) {
    if (node instanceof PhysicalScan scan) {
      Table table = scan.getTable().unwrap(Table.class);
      return table instanceof ColumnarTable
          && table instanceof ExactRowCount counted
          && counted.exactRowCount() >= MIN_ROWS
          && counted.exactRowCount() <= maxRows
          && scan.runtimeFilters().isEmpty()
          && areHarmless(scan.predicates());
    }
    boolean isHarmless =
        node instanceof PhysicalExchange
            || (node instanceof PhysicalProject project && areHarmless(project.expressions()))
            || (node instanceof PhysicalFilter filter && areHarmless(List.of(filter.condition())))
            || (node instanceof PhysicalAggregate aggregate
                && Each.all(
                    aggregate.calls(),
                    call -> HARMLESS_CALLS.contains(call.getAggregation().getKind())));
    return isHarmless && isNarrow(node.input(0));
  }

  private static boolean areHarmless(List<RexNode> expressions) {
    return Each.all(expressions, each -> Expressions.isMovable(each) && Effects.cannotFail(each));
  }
}
