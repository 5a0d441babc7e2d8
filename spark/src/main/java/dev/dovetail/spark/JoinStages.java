package dev.dovetail.spark;

import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.join.Join;
import dev.dovetail.exec.join.JoinAdaptation;
import dev.dovetail.exec.join.JoinSpec;
import dev.dovetail.exec.join.SharedTable;
import dev.dovetail.exec.operator.Values;
import dev.dovetail.planner.options.Sizes;
import dev.dovetail.planner.physical.JoinAlgorithm;
import dev.dovetail.planner.physical.JoinKey;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalJoin;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Puts one join into a stage. One side runs first, as a rule the build side, and gives the other
 * its runtime filters. {@link JoinAdaptation} then says what its true size changes, and this class
 * does it.
 *
 * <p>A broadcast side stays on the executors until its size is known. If it is too large, both
 * sides are shuffled instead. Where that would be wrong, every task reads the side page by page
 * into an ordinary join, which spills. If it is only dearer than was thought, the probe side's
 * estimate may be as wrong, so that side is run and measured before anything moves.
 *
 * <p>No distribution changes if a later node counts on where the rows are. Sides can always swap
 * within the tasks of a partitioned join.
 */
final class JoinStages {
  /** The part of a heap that the broadcast tables of one stage may take: half the budget. */
  private static final double BROADCAST_HEAP_FRACTION = 0.2;

  /** Each task makes a table of its own if that takes less memory than this. */
  private static final long MAX_UNSHARED_TABLE_BYTES = 4 << 20;

  private final StageRunner runner;
  private final ClusterQuery query;
  private final Join join;
  private final JoinSpec spec;
  private final PhysicalJoin planned;
  private final JoinAdaptation adaptation;
  private final Stage stage;

  JoinStages(StageRunner runner, Join join, Stage stage) {
    this.runner = runner;
    this.query = runner.query;
    this.join = join;
    this.spec = join.spec();
    this.planned = (PhysicalJoin) query.node(join.node());
    this.adaptation = new JoinAdaptation(planned, query.options);
    this.stage = stage;
  }

  /** A stage cannot pause, so the probe side either ends before the build side starts or waits. */
  static boolean probesFirst(ClusterQuery query, Join join) {
    Join.Backward backward = join.backward();
    return backward != null
        && backward.buildRowsFirst() == 0
        && query.sites.usesAny(join.build(), JoinFilters.ids(backward.filters()));
  }

  /** A build side that is placed already, and makes no filter, is part of the join's own stage. */
  static boolean hasBuildStage(Join join) {
    return join.build() instanceof Exchange || !join.filters().isEmpty();
  }

  /** The join of one task. It publishes no filter, since it sees only some of the keys. */
  static Join joined(int node, JoinSpec spec, Operator probe, Operator build) {
    return new Join(node, probe, build, spec, false, List.of(), null);
  }

  Operator place() {
    if (probesFirst(query, join)) {
      JoinFilters backward = new JoinFilters(runner, join, true);
      PartitionedRows probe = runProbe(backward.columns());
      return probe.tally().rows() == 0
          ? noRows()
          : place(backward.given(probe, () -> runner.build(join)), probe);
    }
    runner.lookAheadInProbe(join, Set.of());
    if (!hasBuildStage(join)) {
      Operator build = runner.place(join.build(), stage);
      Operator joined = joined(join.node(), spec, runner.place(join.probe(), stage), build);
      stage.multiplyWork(estimatedFanOut());
      return joined;
    }
    JoinFilters forward = new JoinFilters(runner, join, false);
    PartitionedRows build = runner.build(join, forward.columns());
    return forward.given(build, () -> place(build, null));
  }

  /** Joins a build side that has ended. {@code probe} is null unless that side has ended too. */
  private Operator place(PartitionedRows build, @Nullable PartitionedRows probe) {
    long rows = build.tally().rows();
    if (rows == 0 && spec.kind().dropsUnmatchedProbeRows()) {
      return noRows();
    }
    Operator joined = Sites.isBroadcast(join) ? broadcast(build, probe) : partitioned(build, probe);
    boolean testsAllPairs = planned.algorithm() == JoinAlgorithm.Basic.NESTED_LOOP;
    stage.multiplyWork(testsAllPairs ? (double) rows : estimatedFanOut());
    return joined;
  }

  private double estimatedFanOut() {
    return planned.size().rows().orElse(1)
        / Math.max(1, planned.probe().size().rows().orElse(Double.POSITIVE_INFINITY));
  }

  private Operator noRows() {
    return Values.of(join.node(), join.types(), new BatchBuilder(join.types(), 0).build());
  }

  private PartitionedRows runProbe(int... keyColumns) {
    if (join.probe() instanceof Exchange exchange) {
      return runner.exchange(exchange, HotKeyJoin.canSplit(spec), keyColumns);
    }
    boolean stays = join.partitioned() || planned.spec().placementUsed();
    return runner.keep(
        join.probe(), stays ? StageRunner.Use.IN_PLACE : StageRunner.Use.LATER, keyColumns);
  }

  private Operator probeSide(@Nullable PartitionedRows probe) {
    return probe == null
        ? runner.place(join.probe(), stage)
        : stage.receive(query.hiddenNode, probe);
  }

  /** The node for which a side that has ended is counted as it is read. */
  private int reader(Operator side) {
    return side instanceof Exchange ? side.node() : query.hiddenNode;
  }

  private Operator partitioned(PartitionedRows build, @Nullable PartitionedRows ended) {
    int buildNode = reader(join.build());
    if (!(join.probe() instanceof Exchange exchange)) {
      return ended == null
          ? joined(join.node(), spec, probeSide(null), stage.receive(buildNode, build))
          : inPartitions(ended, query.hiddenNode, List.of(), build, buildNode);
    } else if (ended == null
        && !planned.spec().placementUsed()
        && adaptation.prefersBroadcast(build.size())
        && shortage(spec, build).isEmpty()) {
      note("turned BROADCAST: the build side has only " + describe(build));
      return overBroadcast(
          spec,
          () -> Step.counting(exchange, runner.place(query.sender(exchange), stage)),
          build,
          buildNode);
    }
    PartitionedRows probe = ended == null ? runProbe() : ended;
    return inPartitions(probe, exchange.node(), exchange.keys(), build, buildNode);
  }

  /** Joins two sides that have ended, and are partitioned alike. */
  private Operator inPartitions(
      PartitionedRows probe,
      int probeNode,
      List<Integer> probeKeys,
      PartitionedRows build,
      int buildNode) {
    if (!probe.tally().hotKeys().isEmpty()) {
      return new HotKeyJoin(runner, join, probe, probeKeys, build)
          .place(stage, probeNode, buildNode);
    }
    Operator probeRows = stage.receive(probeNode, probe);
    Operator buildRows = stage.receive(buildNode, build);
    if (!adaptation.swaps(build.size(), probe.size())) {
      return joined(join.node(), spec, probeRows, buildRows);
    }
    noteSwap("sides swapped", build, probe);
    Mirror mirror = Mirror.of(spec, planned);
    return mirror.restore(
        query.hiddenNode, joined(join.node(), mirror.spec(), buildRows, probeRows));
  }

  private Operator broadcast(PartitionedRows build, @Nullable PartitionedRows ended) {
    Optional<String> shortage = shortage(spec, build);
    Optional<String> excess = shortage.or(() -> adaptation.overLimit(build.size()));
    List<JoinSpec.Key> keys =
        spec.keys().stream().filter(key -> key.nulls() != JoinKey.Nulls.UNKNOWN).toList();
    boolean mayMove = !keys.isEmpty() && !planned.spec().placementUsed();
    boolean isInDoubt =
        excess.isPresent()
            ? adaptation.swaps(build.size(), null)
            : adaptation.prefersPartitioned(build.size(), null);
    PartitionedRows probe = ended == null && mayMove && isInDoubt ? runProbe() : ended;
    if (mayMove && excess.isPresent()) {
      return withoutBroadcast(excess.get(), build, probe, keys);
    } else if (mayMove
        && probe != null
        && adaptation.prefersPartitioned(build.size(), probe.size())) {
      String why = "the build side has %s, and the probe side %s";
      return withoutBroadcast(why.formatted(describe(build), describe(probe)), build, probe, keys);
    }
    String obstacle =
        keys.isEmpty()
            ? "the join's meaning needs a broadcast"
            : "a later node needs the rows to stay";
    int node = join.build().node();
    if (shortage.isPresent()) {
      note("broadcast in pieces: " + shortage.get() + ", and " + obstacle);
      BroadcastRows pages = publish(build, node, false);
      return joined(join.node(), spec, probeSide(probe), pages);
    }
    excess.ifPresent(reason -> note("still broadcast: " + reason + ", but " + obstacle));
    return overBroadcast(spec, () -> probeSide(probe), build, node);
  }

  /** Broadcasts a side that fits, as the traffic of a node, and then places the other. */
  private Operator overBroadcast(
      JoinSpec used, Supplier<Operator> probe, PartitionedRows build, int node) {
    long cost = cost(used, build);
    boolean isShared =
        cost > MAX_UNSHARED_TABLE_BYTES || build.tally().bytes() > PageWriter.MAX_INLINE_BYTES;
    BroadcastRows pages = publish(build, node, !isShared);
    stage.addTable(cost);
    Join joined = joined(join.node(), used, probe.get(), pages);
    return isShared
        ? new BroadcastJoin(joined, pages.pages().get(0), query.tasksPerProcess())
        : joined;
  }

  private BroadcastRows publish(PartitionedRows side, int node, boolean mayInline) {
    Tally tally = side.tally();
    int crossings =
        query.cluster.processes() + (side.kept() == null && side.shuffle() == null ? 0 : 1);
    query.recordTraffic(node, tally.bytes() * crossings, tally.plainBytes() * crossings);
    query.profile(node).addRows(0, tally.rows());
    query.profile(node).finish();
    return stage.receiveAll(
        side.types(), runner.publish(runner.download(side), mayInline), tally.plainBytes());
  }

  /** All that is sent in place of a planned broadcast counts as the traffic of its exchange. */
  private Operator withoutBroadcast(
      String why, PartitionedRows kept, @Nullable PartitionedRows ended, List<JoinSpec.Key> keys) {
    int node = join.build().node();
    if (ended != null && adaptation.prefersSwappedBroadcast(kept.size(), ended.size())) {
      Mirror mirror = Mirror.of(spec, planned);
      if (shortage(mirror.spec(), ended).isEmpty()) {
        noteSwap("sides swapped, and the probe side broadcast", kept, ended);
        return mirror.restore(
            query.hiddenNode,
            overBroadcast(mirror.spec(), () -> stage.receive(query.hiddenNode, kept), ended, node));
      }
    }
    note("turned PARTITIONED: " + why);
    List<Integer> probeKeys = keys.stream().map(JoinSpec.Key::probe).toList();
    Routing byProbe = hash(spec.probeTypes(), probeKeys, true);
    PartitionedRows build =
        runner.reshuffle(
            kept, hash(kept.types(), keys.stream().map(JoinSpec.Key::build).toList(), false));
    PartitionedRows probe =
        ended == null
            ? runner.shuffle(join.probe(), new Outbox.Order(byProbe))
            : runner.reshuffle(ended, byProbe);
    Tally both = build.tally().plus(probe.tally());
    query.recordTraffic(node, both.bytes(), both.plainBytes());
    query.profile(node).addRows(0, kept.tally().rows());
    query.profile(node).finish();
    return inPartitions(probe, query.hiddenNode, probeKeys, build, query.hiddenNode);
  }

  private Routing hash(List<ColumnType> types, List<Integer> keys, boolean ofProbe) {
    Exchange.Skew skew = JoinAdaptation.skew(planned, ofProbe);
    return new Routing.Hash(
        new Exchange(query.hiddenNode, types, -1, PhysicalExchange.Kind.HASH, keys, skew), ofProbe);
  }

  private static long cost(JoinSpec used, PartitionedRows side) {
    return SharedTable.cost(used, side.tally().rows(), side.tally().plainBytes());
  }

  /** Why a side cannot be held whole, if it cannot. */
  private Optional<String> shortage(JoinSpec used, PartitionedRows side) {
    long cost = cost(used, side);
    long bytes = side.tally().bytes();
    long heapRoom = (long) (query.cluster.executorHeapBytes() * BROADCAST_HEAP_FRACTION);
    long room =
        Math.min(heapRoom, query.options.memLimit().orElse(Long.MAX_VALUE)) - stage.tableBytes();
    long driverRoom = (long) (Runtime.getRuntime().maxMemory() * BROADCAST_HEAP_FRACTION);
    if (!SharedTable.fits(used, cost, room)) {
      return Optional.of(
          "the build side needs %s, and an executor has %s for it"
              .formatted(size(cost), size(room)));
    } else if (bytes > driverRoom) {
      return Optional.of(
          "the build side needs %s, and the driver has %s for it"
              .formatted(size(bytes), size(driverRoom)));
    }
    return Optional.empty();
  }

  private void noteSwap(String what, PartitionedRows build, PartitionedRows probe) {
    note(
        "%s: the build side has %s, and the probe side %s"
            .formatted(what, describe(build), describe(probe)));
  }

  private void note(String text) {
    query.profile(join.node()).note(text);
  }

  private static String describe(PartitionedRows side) {
    return side.tally().rows() + (side.tally().rows() == 1 ? " row" : " rows");
  }

  private static String size(long bytes) {
    return Sizes.format((double) bytes);
  }
}
