package dev.dovetail.exec.table;

import com.google.common.primitives.Ints;
import dev.dovetail.collect.Each;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.expr.Expression;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.physical.Bucketing;
import dev.dovetail.planner.physical.PhysicalScan;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.AbstractEnumerable;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.Table;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Reads some columns of the rows of a table that pass some predicates.
 *
 * <p>Threads take splits from one shared source. A split whose bounds rule it out is skipped. In
 * the others each predicate and filter narrows the selection in turn, and a column is fetched only
 * when something first needs it, for the rows that are still selected.
 *
 * <pre>
 * try (SplitSource splits = scan.open(context)) {
 *   // On each thread:
 *   try (ScanReader reader = scan.reader(splits, filters, context)) {
 *     for (Batch batch; (batch = reader.next()) != null; ) { ... }
 *   }
 * }
 * </pre>
 */
public final class Scan implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ColumnarTable table;
  final List<ColumnType> tableTypes;
  final int[] columns;
  final List<Conjunct> predicates;

  /** A predicate and the columns that it reads. */
  record Conjunct(Expression expression, int[] columns) implements Serializable {}

  private Scan(
      ColumnarTable table, List<ColumnType> tableTypes, int[] columns, List<Conjunct> predicates) {
    this.table = table;
    this.tableTypes = tableTypes;
    this.columns = columns;
    this.predicates = predicates;
  }

  /** Compiles a plan's scan. */
  public static Scan of(PhysicalScan node) {
    RelOptTable table = node.getTable();
    return of(
        table.unwrapOrThrow(Table.class),
        table.getRowType(),
        node.columns(),
        node.predicates(),
        node.getCluster().getRexBuilder());
  }

  /**
   * Compiles a scan of a {@link ColumnarTable}, or of an adapter's table.
   *
   * @param predicates conjuncts over the table's whole row, tested in this order
   */
  public static Scan of(
      Table table,
      RelDataType rowType,
      List<Integer> columns,
      List<RexNode> predicates,
      RexBuilder rexBuilder) {
    List<Conjunct> conjuncts = new ArrayList<>();
    List<ImmutableBitSet> inputs = Each.map(predicates, Expressions::columns);
    int start = 0;
    for (int end = 1; end <= predicates.size(); end++) {
      // Neighbours on the same columns are compiled together, which makes two bounds one range.
      if (end == predicates.size() || !inputs.get(end).equals(inputs.get(start))) {
        RexNode both = Expressions.and(rexBuilder, predicates.subList(start, end));
        conjuncts.add(new Conjunct(Expression.of(both, rexBuilder), inputs.get(start).toArray()));
        start = end;
      }
    }
    ColumnarTable columnar =
        table instanceof ColumnarTable own
            ? own
            : new AdapterTable(table, rowType.getFieldNames(), predicates);
    return new Scan(columnar, ColumnType.ofFields(rowType), Ints.toArray(columns), conjuncts);
  }

  /** Returns a scan of all rows and columns of a table whose columns have the given types. */
  public static Scan all(ColumnarTable table, List<ColumnType> types) {
    return new Scan(table, types, IntStream.range(0, types.size()).toArray(), List.of());
  }

  /** Returns the output as rows of Calcite's internal values, read by one thread. */
  public Enumerable<@Nullable Object[]> rows(DataContext context) {
    return new AbstractEnumerable<>() {
      @Override
      public Enumerator<@Nullable Object[]> enumerator() {
        return new ScanRows(Scan.this, context);
      }
    };
  }

  /**
   * Returns this scan over each of its table's {@link ColumnarTable#shares}. They can be
   * serialized.
   */
  public List<Scan> shares(int count, @Nullable Bucketing bucketing) {
    return Each.map(
        (bucketing == null ? table.shares(count) : table.shares(count, bucketing)),
        share -> new Scan(share, tableTypes, columns, predicates));
  }

  public ColumnarTable table() {
    return table;
  }

  public boolean hasPredicates() {
    return !predicates.isEmpty();
  }

  /** Returns the types of the output columns. */
  public List<ColumnType> types() {
    return Each.map(Ints.asList(columns), tableTypes::get);
  }

  /** Starts one pass over the table. The caller closes the source, from any thread. */
  public SplitSource open(DataContext context) {
    ImmutableBitSet.Builder needed = ImmutableBitSet.of(columns).rebuild();
    predicates.forEach(predicate -> needed.addAll(ImmutableBitSet.of(predicate.columns())));
    return table.splits(new ColumnarTable.Request(tableTypes, needed.build(), context));
  }

  /** Returns a reader for one thread. Only that thread calls the filters through it. */
  public ScanReader reader(
      SplitSource splits, List<? extends ScanFilter> filters, DataContext context) {
    return new ScanReader(this, splits, filters, context);
  }
}
