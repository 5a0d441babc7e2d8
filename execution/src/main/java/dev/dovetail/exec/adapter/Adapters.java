package dev.dovetail.exec.adapter;

import dev.dovetail.collect.Each;
import dev.dovetail.exec.database.JdbcPushDown;
import dev.dovetail.planner.logical.AliasedScan;
import dev.dovetail.planner.logical.NativeTable;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.interpreter.BindableConvention;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.schema.FilterableTable;
import org.apache.calcite.schema.ProjectableFilterableTable;
import org.apache.calcite.schema.QueryableTable;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.TransientTable;

/** Finds the parts of a query that an adapter's source should run itself. */
public final class Adapters {
  private Adapters() {}

  /** Whether the executor reads this scan's table itself, with no help from Calcite's operators. */
  public static boolean isScannable(TableScan scan) {
    Table table = scan.getTable().unwrap(Table.class);
    if (table instanceof NativeTable || table instanceof BatchTable) {
      return true;
    }
    // A queryable table's scan() may give Java objects in place of Calcite's internal values.
    boolean offersRows =
        table instanceof ScannableTable
            || table instanceof FilterableTable
            || table instanceof ProjectableFilterableTable;
    return offersRows
        && !(table instanceof QueryableTable)
        && own(scan) instanceof LogicalTableScan;
  }

  /**
   * Replaces each scan that is not {@linkplain #isScannable scannable}, with as much above it as
   * its source can run, by a {@link SourceQuery}. Predicates should already stand as low as they
   * can. A query without such scans comes back as it is.
   */
  public static RelNode pushDown(RelNode query) {
    return hasSource(query)
        ? pushToAdapters(new JdbcPushDown(SourceQuery::new).rewrite(query))
        : query;
  }

  private static boolean hasSource(RelNode node) {
    return isSource(node) || Each.any(node.getInputs(), Adapters::hasSource);
  }

  private static boolean isSource(RelNode node) {
    RelOptTable table = node.getTable();
    if (table == null || !node.getInputs().isEmpty()) {
      return false;
    }
    boolean scannable = node instanceof TableScan scan && isScannable(scan);
    return !scannable && table.unwrap(TransientTable.class) == null;
  }

  private static RelNode pushToAdapters(RelNode node) {
    if (isSource(node)
        || isOfferedScan(node)
        || (inOneEngine(node) && AdapterPlanner.canRun(node))) {
      return new SourceQuery(node, null);
    }
    List<RelNode> inputs = Each.map(node.getInputs(), Adapters::pushToAdapters);
    return inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
  }

  /** A filter, or a choice of columns, over a scan whose adapter may have a rule for it. */
  private static boolean isOfferedScan(RelNode node) {
    if (node instanceof Filter || (node instanceof Project project && project.isMapping())) {
      return JdbcPushDown.isSelfContained(node) && isOfferedScan(node.getInput(0));
    }
    return isSource(node) && !(own(node) instanceof LogicalTableScan);
  }

  /**
   * Whether the subtree is more than a scan, and all its tables share a convention of their own.
   */
  private static boolean inOneEngine(RelNode node) {
    if (!(node instanceof Join || node instanceof Aggregate || node instanceof Sort)) {
      return false;
    }
    Convention engine = engine(node);
    return engine != Convention.NONE
        && engine != EnumerableConvention.INSTANCE
        && engine != BindableConvention.INSTANCE;
  }

  private static Convention engine(RelNode node) {
    if (isSource(node)) {
      return Objects.requireNonNullElse(own(node).getConvention(), Convention.NONE);
    }
    boolean offered =
        node instanceof Filter
            || (node instanceof Project project && !project.containsOver())
            || (node instanceof LogicalJoin join && join.getHints().isEmpty())
            || node instanceof Aggregate
            // Our plans keep no order above a leaf, so only a plain limit is offered.
            || (node instanceof Sort sort && sort.getCollation().getKeys().isEmpty());
    if (!offered || !JdbcPushDown.isSelfContained(node)) {
      return Convention.NONE;
    }
    List<Convention> engines = node.getInputs().stream().map(Adapters::engine).distinct().toList();
    return engines.size() == 1 ? engines.get(0) : Convention.NONE;
  }

  private static RelNode own(RelNode scan) {
    return scan instanceof AliasedScan aliased ? aliased.scan() : scan;
  }
}
