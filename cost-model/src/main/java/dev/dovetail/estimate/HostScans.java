package dev.dovetail.estimate;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.interpreter.Bindables;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableIntList;

/** Reads scans into which a host has pushed filters or projections. */
public final class HostScans {
  private HostScans() {}

  /**
   * The place in its table of each column of a scan, which may have taken over a projection, or -1.
   */
  public static List<Integer> ordinals(TableScan scan) {
    if (scan.getRowType() == scan.getTable().getRowType()) {
      return ImmutableIntList.identity(scan.getRowType().getFieldCount());
    }
    List<String> names = scan.getTable().getRowType().getFieldNames();
    List<Integer> ordinals = new ArrayList<>();
    for (String name : scan.getRowType().getFieldNames()) {
      int index = ordinals.size();
      ordinals.add(
          index < names.size() && names.get(index).equals(name) ? index : names.indexOf(name));
    }
    return ordinals;
  }

  /** The logical scan, filter and projection that one of Calcite's bindable scans stands for. */
  public static RelNode expand(Bindables.BindableTableScan scan) {
    RexBuilder rex = scan.getCluster().getRexBuilder();
    RelNode table = LogicalTableScan.create(scan.getCluster(), scan.getTable(), List.of());
    RelNode rows =
        scan.filters.isEmpty()
            ? table
            : LogicalFilter.create(table, RexUtil.composeConjunction(rex, scan.filters));
    List<RexInputRef> columns =
        scan.projects.stream().map(i -> rex.makeInputRef(table, i)).toList();
    return LogicalProject.create(rows, List.of(), columns, scan.getRowType(), Set.of());
  }
}
