package dev.dovetail.exec;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.dovetail.collect.Each;
import dev.dovetail.exec.adapter.CalciteOperator;
import dev.dovetail.exec.aggregate.Aggregate;
import dev.dovetail.exec.aggregate.AggregateSpec;
import dev.dovetail.exec.aggregate.PartialAggregate;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.exchange.LocalExchanges;
import dev.dovetail.exec.expr.Expression;
import dev.dovetail.exec.expr.Projection;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.implement.SourceNode;
import dev.dovetail.exec.join.Join;
import dev.dovetail.exec.loop.Body;
import dev.dovetail.exec.operator.CalciteSource;
import dev.dovetail.exec.operator.Filter;
import dev.dovetail.exec.operator.Limit;
import dev.dovetail.exec.operator.Overlap;
import dev.dovetail.exec.operator.Project;
import dev.dovetail.exec.operator.Read;
import dev.dovetail.exec.operator.RowRange;
import dev.dovetail.exec.operator.Spool;
import dev.dovetail.exec.operator.TableScan;
import dev.dovetail.exec.operator.Union;
import dev.dovetail.exec.operator.Values;
import dev.dovetail.exec.profile.NodeProfile;
import dev.dovetail.exec.sort.Sort;
import dev.dovetail.exec.sort.SortKey;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.physical.JoinKind;
import dev.dovetail.planner.physical.PhysicalAggregate;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalExpand;
import dev.dovetail.planner.physical.PhysicalFilter;
import dev.dovetail.planner.physical.PhysicalJoin;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.physical.PhysicalProject;
import dev.dovetail.planner.physical.PhysicalReplay;
import dev.dovetail.planner.physical.PhysicalScan;
import dev.dovetail.planner.physical.PhysicalSort;
import dev.dovetail.planner.physical.PhysicalSpool;
import dev.dovetail.planner.physical.PhysicalUnion;
import dev.dovetail.planner.physical.PhysicalValues;
import dev.dovetail.planner.physical.RuntimeFilterTarget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Turns physical nodes into operators, and cuts those into fragments at the exchanges. */
final class PlanCompiler {
  private final RexBuilder rexBuilder;
  private final int executors;
  private final BackwardFilterPlanner backwardFilters;
  private final @Nullable PhysicalNode copied;
  private final List<Operator> fragments = new ArrayList<>();
  private final List<Source> sources = new ArrayList<>();
  private final List<NodeProfile> profiles = new ArrayList<>();
  private final Map<PhysicalNode, Integer> numbers = new HashMap<>();

  /** By spool id. */
  private final Map<Integer, PhysicalSpool> spoolNodes = new HashMap<>();

  private final Map<Integer, Read> spoolReads = new HashMap<>();

  private final Set<PhysicalNode> narrowInputs;
  private final List<Read> overlapped = new ArrayList<>();

  private PlanCompiler(
      PhysicalNode root, int executors, int threads, Options.RuntimeFilterMode backwards) {
    // A spool forgets which executor its rows were on.
    this.narrowInputs = executors == 1 ? NarrowInputs.of(root, threads) : Set.of();
    this.backwardFilters = new BackwardFilterPlanner(root, backwards);
    this.rexBuilder = root.getCluster().getRexBuilder();
    this.copied = copiedScan(root);
    this.executors = executors;
  }

  /**
   * Compiles a plan.
   *
   * @param threads how many of this process share the whole of it
   * @param backwards how far filters may go from a probe side into its build side
   */
  static CompiledPlan compile(
      PhysicalNode root, int executors, int threads, Options.RuntimeFilterMode backwards) {
    PlanCompiler compiler = new PlanCompiler(root, executors, threads, backwards);
    compiler.number(root);
    Operator plan = compiler.operator(root);
    return new CompiledPlan(
        compiler.overlapped.isEmpty()
            ? plan
            : new Overlap(compiler.unlisted(), compiler.overlapped, plan),
        compiler.fragments,
        compiler.sources,
        compiler.profiles,
        compiler.numbers);
  }

  private static Body body(PhysicalNode root) {
    CompiledPlan plan = compile(root, 1, 1, Options.RuntimeFilterMode.OFF);
    return new Body(
        plan.root(), new LocalExchanges(plan.fragments()), plan.sources(), plan.profiles());
  }

  /**
   * The scan of a plan that only copies a table. The reader of such a plan sets its pace, so more
   * lanes would gain little, and would lose the order that makes a copy's row groups prunable.
   */
  private static @Nullable PhysicalNode copiedScan(PhysicalNode node) {
    if (node instanceof PhysicalScan scan) {
      return scan.predicates().isEmpty() ? scan : null;
    }
    boolean copies =
        node instanceof PhysicalProject
            || node instanceof PhysicalExchange
            || (node instanceof PhysicalSort sort
                && sort.collation().getFieldCollations().isEmpty());
    return copies ? copiedScan(node.input(0)) : null;
  }

  /** Numbers the nodes of a tree, and returns whether its rows are on all executors. */
  private boolean number(PhysicalNode node) {
    boolean[] spread = new boolean[node.getInputs().size()];
    boolean anySpread = false;
    for (int i = 0; i < spread.length; i++) {
      spread[i] = number(node.input(i));
      anySpread |= spread[i];
    }
    boolean isSpread;
    if (node instanceof PhysicalExchange exchange) {
      isSpread = exchange.kind() == PhysicalExchange.Kind.HASH;
    } else if (node instanceof PhysicalSort sort) {
      isSpread = anySpread && sort.collation().getFieldCollations().isEmpty();
    } else if (node instanceof PhysicalSpool spool) {
      spoolNodes.put(spool.spoolId(), spool);
      isSpread = true;
    } else {
      isSpread = node instanceof PhysicalScan || node instanceof PhysicalReplay || anySpread;
    }
    numbers.put(node, profiles.size());
    profiles.add(new NodeProfile(isSpread ? executors : 1));
    return isSpread;
  }

  private int numberOf(PhysicalNode node) {
    return requireNonNull(numbers.get(node));
  }

  /** A number for an operator that stands for no node. */
  private int unlisted() {
    profiles.add(new NodeProfile(1));
    return profiles.size() - 1;
  }

  private Operator operator(PhysicalNode node) {
    Operator operator = translate(node);
    if (!narrowInputs.contains(node)) {
      return operator;
    }
    Spool spool = new Spool();
    spool.addReader();
    sources.add(spool);
    Read read =
        new Read(unlisted(), operator.types(), sources.size() - 1, List.of(operator), List.of());
    overlapped.add(read);
    return read;
  }

  private Operator translate(PhysicalNode node) {
    StopCheck.current().run();
    int number = numberOf(node);
    if (node instanceof PhysicalFilter || node instanceof PhysicalJoin) {
      return narrowed(node, ImmutableBitSet.range(Nodes.width(node))).operator();
    } else if (node instanceof PhysicalSort sort) {
      return sort(sort);
    } else if (node instanceof PhysicalExchange exchange) {
      return exchange(exchange, Exchange.Skew.NONE);
    }
    List<ColumnType> types = ColumnType.ofFields(node.getRowType());
    if (node instanceof PhysicalScan scan) {
      return read(node, types, new TableScan(scan, scan == copied));
    } else if (node instanceof CalciteOperator calcite) {
      return read(node, types, new CalciteSource(calcite));
    } else if (node instanceof SourceNode delegated) {
      return read(node, types, delegated.source(PlanCompiler::body));
    } else if (node instanceof PhysicalSpool spool) {
      return spooled(number, spool.spoolId());
    } else if (node instanceof PhysicalReplay replay) {
      return spooled(number, replay.spoolId());
    } else if (node instanceof PhysicalValues values) {
      return Values.of(number, types, constants(values, types));
    } else if (node instanceof PhysicalProject project) {
      return project(node, List.of(project.expressions()), types);
    } else if (node instanceof PhysicalExpand expand) {
      return project(node, expand.projections(), types);
    } else if (node instanceof PhysicalUnion) {
      return new Union(number, inputs(node), types);
    } else if (node instanceof PhysicalAggregate aggregate) {
      return aggregate(aggregate, types);
    }
    throw new IllegalArgumentException("The executor has no operator for " + node.getRelTypeName());
  }

  private List<Operator> inputs(PhysicalNode node) {
    List<Operator> inputs = new ArrayList<>();
    for (RelNode input : node.getInputs()) {
      inputs.add(operator((PhysicalNode) input));
    }
    return inputs;
  }

  private Read read(PhysicalNode node, List<ColumnType> types, Source source) {
    List<Source.FilterUse> uses = new ArrayList<>();
    if (node instanceof RuntimeFilterTarget target) {
      for (RuntimeFilterTarget.Use use : target.runtimeFilters()) {
        uses.add(new Source.FilterUse(use.id(), use.column()));
      }
    }
    uses.addAll(backwardFilters.usesOf(node));
    List<Operator> inputs = inputs(node);
    sources.add(source);
    return new Read(numberOf(node), types, sources.size() - 1, inputs, uses);
  }

  private Operator spooled(int number, int spoolId) {
    Read first = spoolReads.get(spoolId);
    if (first == null) {
      PhysicalSpool node = requireNonNull(spoolNodes.get(spoolId));
      first = read(node, ColumnType.ofFields(node.getRowType()), new Spool());
      spoolReads.put(spoolId, first);
    }
    ((Spool) sources.get(first.source())).addReader();
    return new Read(number, first.types(), first.source(), first.inputs(), List.of());
  }

  private Batch constants(PhysicalValues values, List<ColumnType> types) {
    BatchBuilder rows = new BatchBuilder(types, values.tuples().size());
    for (List<RexLiteral> tuple : values.tuples()) {
      rows.appendRow(tuple.stream().map(each -> Expression.valueOf(each, rexBuilder)).toArray());
    }
    return rows.build();
  }

  /** An operator that puts out only some of its node's columns. */
  private record Narrowed(Operator operator, ImmutableBitSet columns) {}

  /** Compiles a node of which only some columns are read, so that a join gathers no others. */
  private Narrowed narrowed(PhysicalNode node, ImmutableBitSet needed) {
    if (node instanceof PhysicalFilter filter) {
      Narrowed input =
          narrowed(node.input(0), needed.union(Expressions.columns(filter.condition())));
      RexNode condition = Expressions.renumber(filter.condition(), input.columns());
      return new Narrowed(
          new Filter(numberOf(node), input.operator(), Expression.of(condition, rexBuilder)),
          input.columns());
    }
    int width = node.getRowType().getFieldCount();
    if (node instanceof PhysicalJoin join) {
      JoinCompiler compiler = new JoinCompiler(join, rexBuilder);
      ImmutableBitSet columns = needed.setIf(width - 1, join.kind() == JoinKind.LEFT_MARK);
      Join.Backward backward = backwardFilters.of(join);
      Operator probe = joinInput(join.probe(), compiler.skew(true));
      Operator build = joinInput(join.build(), compiler.skew(false));
      return new Narrowed(
          compiler.compile(numberOf(node), probe, build, columns, backward), columns);
    }
    return new Narrowed(operator(node), ImmutableBitSet.range(width));
  }

  private Operator joinInput(PhysicalNode input, Exchange.Skew skew) {
    return input instanceof PhysicalExchange exchange ? exchange(exchange, skew) : operator(input);
  }

  private Operator project(PhysicalNode node, List<List<RexNode>> lists, List<ColumnType> types) {
    List<RexNode> all = new ArrayList<>();
    for (List<RexNode> list : lists) {
      all.addAll(list);
    }
    Narrowed input = narrowed(node.input(0), Expressions.columns(all));
    List<Projection> projections = new ArrayList<>();
    for (List<RexNode> list : lists) {
      StopCheck.current().run();
      projections.add(Projection.of(Expressions.renumber(list, input.columns()), rexBuilder));
    }
    return new Project(numberOf(node), input.operator(), projections, types);
  }

  private Operator aggregate(PhysicalAggregate node, List<ColumnType> types) {
    ImmutableBitSet.Builder needed = ImmutableBitSet.builder().addAll(node.keys());
    for (AggregateCall call : node.calls()) {
      needed.addAll(call.getArgList());
    }
    Narrowed input = narrowed(node.input(0), needed.build());
    Function<Integer, Integer> position = input.columns()::indexOf;
    List<AggregateSpec.Call> calls = new ArrayList<>();
    for (AggregateCall call : node.calls()) {
      calls.add(
          new AggregateSpec.Call(
              call.getAggregation().getKind(),
              Each.map(call.getArgList(), position),
              types.get(node.keys().size() + calls.size())));
    }
    int[] keys = Ints.toArray(Each.map(node.keys(), position));
    AggregateSpec spec = new AggregateSpec(input.operator().types(), keys, calls);
    return node.phase() == PhysicalAggregate.Phase.PARTIAL
        ? new PartialAggregate(numberOf(node), input.operator(), spec)
        : new Aggregate(numberOf(node), input.operator(), spec);
  }

  private Operator sort(PhysicalSort node) {
    Operator input = operator(node.input(0));
    RowRange range = new RowRange(count(node.offset()), count(node.fetch()));
    List<SortKey> keys = Each.map(node.collation().getFieldCollations(), PlanCompiler::sortKey);
    return keys.isEmpty()
        ? new Limit(numberOf(node), input, range)
        : new Sort(numberOf(node), input, keys, range);
  }

  private static SortKey sortKey(RelFieldCollation field) {
    RelFieldCollation.NullDirection nulls =
        field.nullDirection == RelFieldCollation.NullDirection.UNSPECIFIED
            ? field.direction.defaultNullDirection()
            : field.nullDirection;
    return new SortKey(
        field.getFieldIndex(),
        field.direction.isDescending(),
        nulls == RelFieldCollation.NullDirection.FIRST);
  }

  private @Nullable Expression count(@Nullable RexNode count) {
    return count == null ? null : Expression.of(count, rexBuilder);
  }

  private Operator exchange(PhysicalExchange node, Exchange.Skew skew) {
    Operator sender = operator(node.input(0));
    fragments.add(sender);
    return new Exchange(
        numberOf(node),
        sender.types(),
        fragments.size() - 1,
        node.kind(),
        List.copyOf(node.keys()),
        skew);
  }
}
