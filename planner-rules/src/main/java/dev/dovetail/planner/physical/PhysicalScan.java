package dev.dovetail.planner.physical;

import com.google.common.collect.ImmutableList;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.AliasedScan;
import dev.dovetail.planner.logical.NativeTable;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.FilterableTable;
import org.apache.calcite.schema.ProjectableFilterableTable;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.util.ImmutableIntList;
import org.jspecify.annotations.Nullable;

/**
 * Reads some columns of the rows of a table that pass its predicates. The table is a {@link
 * NativeTable}, or a {@code BatchTable}, {@link ScannableTable}, {@link FilterableTable} or {@link
 * ProjectableFilterableTable}.
 */
public final class PhysicalScan extends PhysicalNode implements RuntimeFilterTarget {
  private final TableScan scan;
  private final ImmutableIntList columns;
  private final ImmutableList<RexNode> predicates;
  private final ImmutableList<Use> runtimeFilters;
  private final @Nullable Bucketing bucketing;

  public PhysicalScan(
      TableScan scan,
      List<Integer> columns,
      List<RexNode> predicates,
      List<Use> runtimeFilters,
      Size size) {
    this(scan, columns, rowType(scan, columns), predicates, runtimeFilters, size, null);
  }

  private PhysicalScan(
      TableScan scan,
      List<Integer> columns,
      RelDataType rowType,
      List<RexNode> predicates,
      List<Use> runtimeFilters,
      Size size,
      @Nullable Bucketing bucketing) {
    super(scan.getCluster(), List.of(), rowType, size);
    this.scan = scan;
    this.columns = ImmutableIntList.copyOf(columns);
    this.predicates = ImmutableList.copyOf(predicates);
    this.runtimeFilters = ImmutableList.copyOf(runtimeFilters);
    this.bucketing = bucketing;
  }

  private static RelDataType rowType(TableScan scan, List<Integer> columns) {
    List<RelDataTypeField> fields = scan.getRowType().getFieldList();
    return scan.getCluster().getTypeFactory().createStructType(Each.map(columns, fields::get));
  }

  @Override
  public RelOptTable getTable() {
    return scan.getTable();
  }

  public String alias() {
    return AliasedScan.aliasOf(scan);
  }

  /** The table's columns that are put out, in order. There may be none, as for COUNT(*). */
  public List<Integer> columns() {
    return columns;
  }

  /** Conjuncts over the table's whole row, to be tested in this order. */
  public List<RexNode> predicates() {
    return predicates;
  }

  public PhysicalScan withPredicates(List<RexNode> conjuncts) {
    return new PhysicalScan(
        scan, columns, getRowType(), conjuncts, runtimeFilters, size(), bucketing);
  }

  /** The buckets by which the rows must be placed. Without any, they may be on any executor. */
  public Optional<Bucketing> bucketing() {
    return Optional.ofNullable(bucketing);
  }

  public PhysicalScan withBucketing(Bucketing by) {
    return new PhysicalScan(scan, columns, getRowType(), predicates, runtimeFilters, size(), by);
  }

  @Override
  public List<Use> runtimeFilters() {
    return runtimeFilters;
  }

  @Override
  public PhysicalScan withRuntimeFilters(List<Use> filters) {
    return new PhysicalScan(scan, columns, getRowType(), predicates, filters, size(), bucketing);
  }

  @Override
  public PhysicalScan withInputs(List<RelNode> newInputs) {
    return withRuntimeFilters(runtimeFilters);
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return writer
        .item("table", getTable().getQualifiedName())
        .item("alias", alias())
        .item("columns", columns)
        .itemIf("predicates", predicates, !predicates.isEmpty())
        .itemIf("bucketing", bucketing, bucketing != null)
        .itemIf("runtimeFilters", runtimeFilters, !runtimeFilters.isEmpty());
  }
}
