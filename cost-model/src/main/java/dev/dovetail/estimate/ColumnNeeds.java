package dev.dovetail.estimate;

import dev.dovetail.collect.Each;
import dev.dovetail.stats.ColumnNeed;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Finds what a plan's estimates will ask of each table's columns, so that only those are sampled.
 * Each node's columns are traced, bottom up, to the tables' columns that they are computed from.
 */
final class ColumnNeeds {
  private record Source(List<String> table, int ordinal, boolean hasFixedWidth) {}

  private final List<Source> sources = new ArrayList<>();

  /** For each column of a node, its places in {@link #sources}. */
  private final IdentityHashMap<RelNode, List<ImmutableBitSet>> traced = new IdentityHashMap<>();

  private final Map<List<String>, Map<Integer, ColumnNeed>> needs = new HashMap<>();

  private ColumnNeeds() {}

  /** The needs by table name and ordinal. Filters must have been pushed down. */
  static Map<List<String>, Map<Integer, ColumnNeed>> of(RelNode plan) {
    ColumnNeeds finder = new ColumnNeeds();
    finder.need(ImmutableBitSet.union(finder.trace(plan)), ColumnNeed.WIDTH);
    return finder.needs;
  }

  private List<ImmutableBitSet> trace(RelNode rel) {
    List<ImmutableBitSet> columns = traced.get(rel);
    if (columns == null) {
      columns = new ArrayList<>(compute(rel));
      int width = rel.getRowType().getFieldCount();
      columns.addAll(
          Collections.nCopies(Math.max(0, width - columns.size()), ImmutableBitSet.of()));
      columns = columns.subList(0, width);
      traced.put(rel, columns);
    }
    return columns;
  }

  private List<ImmutableBitSet> compute(RelNode rel) {
    if (rel instanceof TableScan scan) {
      return scan(scan);
    }
    List<ImmutableBitSet> input = new ArrayList<>();
    rel.getInputs().forEach(each -> input.addAll(trace(each)));
    if (rel instanceof Filter filter) {
      need(read(filter.getCondition(), input), ColumnNeed.VALUES);
    } else if (rel instanceof Join join) {
      need(read(join.getCondition(), input), ColumnNeed.VALUES);
    } else if (rel instanceof Project project) {
      return Each.map(project.getProjects(), value -> read(value, input));
    } else if (rel instanceof Aggregate aggregate) {
      return aggregate(aggregate, input);
    } else if (rel instanceof SetOp operation) {
      return setOperation(operation, input);
    }
    return input;
  }

  private List<ImmutableBitSet> scan(TableScan scan) {
    List<ImmutableBitSet> columns = new ArrayList<>();
    List<Integer> ordinals = HostScans.ordinals(scan);
    for (RelDataTypeField field : scan.getRowType().getFieldList()) {
      int ordinal = ordinals.get(field.getIndex());
      columns.add(ordinal < 0 ? ImmutableBitSet.of() : ImmutableBitSet.of(sources.size()));
      sources.add(
          new Source(
              scan.getTable().getQualifiedName(),
              ordinal,
              Widths.fixed(field.getType()).isPresent()));
    }
    return columns;
  }

  private List<ImmutableBitSet> aggregate(Aggregate aggregate, List<ImmutableBitSet> input) {
    List<ImmutableBitSet> columns =
        new ArrayList<>(Util.select(input, aggregate.getGroupSet().asList()));
    ImmutableBitSet keys = ImmutableBitSet.union(columns);
    need(keys, ColumnNeed.COUNTS);
    for (AggregateCall call : aggregate.getAggCallList()) {
      ImmutableBitSet arguments = ImmutableBitSet.union(Util.select(input, call.getArgList()));
      if (call.isDistinct()) {
        need(arguments, ColumnNeed.COUNTS);
      }
      // A condition on a COUNT or a SUM depends on how much the groups of a sole key differ.
      columns.add(aggregate.getGroupCount() == 1 ? arguments.union(keys) : arguments);
    }
    return columns;
  }

  private List<ImmutableBitSet> setOperation(SetOp operation, List<ImmutableBitSet> inputs) {
    int width = operation.getRowType().getFieldCount();
    List<ImmutableBitSet> columns = new ArrayList<>(inputs.subList(0, width));
    for (int i = width; i < inputs.size(); i++) {
      columns.set(i % width, columns.get(i % width).union(inputs.get(i)));
    }
    if (!operation.all) {
      need(ImmutableBitSet.union(columns), ColumnNeed.COUNTS);
    }
    return columns;
  }

  private static ImmutableBitSet read(RexNode expression, List<ImmutableBitSet> input) {
    return expression instanceof RexInputRef reference
        ? input.get(reference.getIndex())
        : ImmutableBitSet.union(
            Util.select(input, RelOptUtil.InputFinder.bits(expression).asList()));
  }

  private void need(ImmutableBitSet places, ColumnNeed need) {
    for (int place : places) {
      Source source = sources.get(place);
      if (need != ColumnNeed.WIDTH || !source.hasFixedWidth) {
        needs
            .computeIfAbsent(source.table, unused -> new TreeMap<>())
            .merge(source.ordinal, need, (a, b) -> a.compareTo(b) > 0 ? a : b);
      }
    }
  }
}
