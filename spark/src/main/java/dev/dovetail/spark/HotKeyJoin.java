package dev.dovetail.spark;

import com.google.common.collect.Iterators;
import com.google.common.primitives.Ints;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.join.Join;
import dev.dovetail.exec.join.JoinSpec;
import dev.dovetail.exec.operator.Union;
import dev.dovetail.exec.profile.NodeProfile;
import dev.dovetail.planner.physical.JoinKey;
import dev.dovetail.planner.physical.JoinKind;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Puts a partitioned join into a stage when the probe side's shuffle has dealt the rows of some hot
 * keys to all partitions.
 *
 * <p>The build rows of those keys are taken out of their partitions and broadcast. So each probe
 * row still meets each build row once.
 *
 * <p>A right or full join must also put out, once, each build row that no task matches. So a semi
 * join goes first, and finds the broadcast rows that have a match anywhere. The others go to one
 * task each, as ordinary build rows. Those that have one are broadcast with their number, and a
 * task in which such a row stays unmatched drops it.
 */
final class HotKeyJoin {
  private final StageRunner runner;
  private final int hidden;
  private final Join join;
  private final JoinSpec spec;
  private final PartitionedRows probe;
  private final PartitionedRows build;
  private final int[] buildKeys;
  private final long[] hashes;

  /** The probe side was hashed by {@code probeKeys}. */
  HotKeyJoin(
      StageRunner runner,
      Join join,
      PartitionedRows probe,
      List<Integer> probeKeys,
      PartitionedRows build) {
    this.runner = runner;
    this.hidden = runner.query.hiddenNode;
    this.join = join;
    this.spec = join.spec();
    this.probe = probe;
    this.build = build;
    this.buildKeys = probeKeys.stream().mapToInt(this::buildColumn).toArray();
    this.hashes = probe.tally().hotKeys().stream().mapToLong(hash -> hash).sorted().toArray();
  }

  /**
   * A right semi or anti join only marks a hot key's build rows, which takes one task little. A
   * right or full join tests pairs twice, and must get the same answers.
   */
  static boolean canSplit(JoinSpec spec) {
    JoinSpec.PairTest residual = spec.residual();
    return spec.kind().outputsProbe()
        && (!spec.kind().tracksBuildRows()
            || residual == null
            || residual.condition().isDeterministic());
  }

  private int buildColumn(int probeColumn) {
    return join.spec().keys().stream()
        .filter(key -> key.probe() == probeColumn && key.nulls() != JoinKey.Nulls.UNKNOWN)
        .findFirst()
        .orElseThrow()
        .build();
  }

  /** Counts each side's rows for a node. */
  Operator place(Stage stage, int probeNode, int buildNode) {
    Stage finding = new Stage(runner.query);
    PartitionedRows hot =
        runner.keep(finding, select(finding.receive(hidden, build), true), StageRunner.Use.GATHER);
    Tally tally = hot.tally();
    NodeProfile profile = runner.query.profile(join.node());
    profile.note(
        "hot keys split: keys=%s broadcast-build-rows=%s".formatted(hashes.length, tally.rows()));
    runner.query.profile(buildNode).addExchanged(tally.bytes() * runner.query.cluster.processes());
    Operator probeRows = stage.receive(probeNode, probe);
    Operator cold = select(stage.receive(buildNode, build), false);
    if (spec.kind().tracksBuildRows()) {
      return keepingUnmatched(stage, probeRows, cold, hot);
    }
    BroadcastRows copies =
        stage.receiveAll(
            hot.types(), runner.publish(runner.download(hot), true), tally.plainBytes());
    return JoinStages.joined(join.node(), spec, probeRows, union(cold, copies));
  }

  private Operator keepingUnmatched(
      Stage stage, Operator probeRows, Operator cold, PartitionedRows hot) {
    AtomicLong next = new AtomicLong();
    Iterator<byte[]> blocks =
        Iterators.transform(
            Blocks.decode(runner.download(hot)),
            batch -> Blocks.encode(numbered(batch, next.getAndAdd(batch.size()))));
    List<ColumnType> types = withNumber(spec.buildTypes());
    BroadcastRows copies =
        stage.receiveAll(types, runner.publish(blocks, true), hot.tally().plainBytes());
    BitSet matched = matched(copies, hot.tally().plainBytes());
    int[] columns = IntStream.range(0, types.size() - 1).toArray();
    PartitionedRows unmatched =
        runner.send(
            runner.context,
            Step.project(hidden, where(copies, matched, false), columns),
            new Outbox.Order(new Routing.Deal()));

    Operator ordinary = union(cold, stage.receive(hidden, unmatched));
    Operator buildRows =
        union(
            new Step(
                hidden,
                ordinary,
                types,
                batch -> append(batch, ColumnType.BIGINT.nulls(batch.size()))),
            where(copies, matched, true));
    Operator marked =
        new Step(hidden, probeRows, withNumber(spec.probeTypes()), batch -> numbered(batch, 0));
    JoinSpec wider =
        new JoinSpec(
            spec.kind(),
            marked.types(),
            types,
            spec.keys(),
            spec.residual(),
            null,
            spec.indexing(),
            Ints.concat(spec.probeOutputs(), new int[] {spec.probeTypes().size()}),
            Ints.concat(spec.buildOutputs(), new int[] {columns.length}));
    Operator joined = JoinStages.joined(join.node(), wider, marked, buildRows);
    int probeNumber = spec.probeOutputs().length;
    int buildNumber = joined.types().size() - 1;
    int[] outputs = IntStream.range(0, buildNumber).filter(i -> i != probeNumber).toArray();
    return new Step(
        hidden,
        joined,
        join.types(),
        batch ->
            retain(
                    batch,
                    i ->
                        !batch.column(probeNumber).isNull(batch.position(i))
                            || batch.column(buildNumber).isNull(batch.position(i)))
                .project(outputs));
  }

  /** The numbers of the broadcast rows that any probe row matches. */
  private BitSet matched(BroadcastRows copies, long plainBytes) {
    JoinSpec semi =
        new JoinSpec(
            JoinKind.RIGHT_SEMI,
            spec.probeTypes(),
            copies.types(),
            spec.keys(),
            spec.residual(),
            null,
            spec.indexing(),
            new int[0],
            new int[] {spec.buildTypes().size()});
    Stage stage = new Stage(runner.query);
    Operator numbers =
        JoinStages.joined(
            hidden,
            semi,
            stage.receive(hidden, probe),
            stage.receiveAll(copies.types(), copies.pages(), plainBytes));
    BitSet matched = new BitSet();
    Blocks.decode(runner.download(runner.keep(stage, numbers, StageRunner.Use.GATHER)))
        .forEachRemaining(
            batch -> IntStream.range(0, batch.size()).forEach(i -> matched.set(number(batch, i))));
    return matched;
  }

  /** The build rows whose keys are hot, or else the others. */
  private Operator select(Operator rows, boolean hot) {
    int[] keys = buildKeys;
    long[] sorted = hashes;
    return new Step(
        hidden,
        rows,
        rows.types(),
        batch -> {
          long[] own = new long[batch.size()];
          Keys.hash(batch.columns(keys), batch.selection(), batch.size(), own);
          return retain(batch, i -> (Arrays.binarySearch(sorted, own[i]) >= 0) == hot);
        });
  }

  private Operator where(Operator rows, BitSet numbers, boolean isIn) {
    return new Step(
        hidden,
        rows,
        rows.types(),
        batch -> retain(batch, i -> numbers.get(number(batch, i)) == isIn));
  }

  private Operator union(Operator first, Operator second) {
    return new Union(hidden, List.of(first, second), first.types());
  }

  private static Batch retain(Batch batch, IntPredicate byIndex) {
    int[] rows = IntStream.range(0, batch.size()).filter(byIndex).map(batch::position).toArray();
    return batch.select(rows, rows.length);
  }

  private static List<ColumnType> withNumber(List<ColumnType> types) {
    return Stream.concat(types.stream(), Stream.of(ColumnType.BIGINT)).toList();
  }

  private static Batch numbered(Batch batch, long first) {
    return append(batch, LongVector.of(LongStream.range(first, first + batch.size()).toArray()));
  }

  private static int number(Batch batch, int index) {
    LongVector numbers = (LongVector) batch.column(batch.columnCount() - 1);
    return Math.toIntExact(numbers.values()[batch.position(index)]);
  }

  private static Batch append(Batch batch, Vector column) {
    Vector[] columns = Arrays.copyOf(batch.dense().columns(), batch.columnCount() + 1);
    columns[batch.columnCount()] = column;
    return new Batch(columns, batch.size());
  }
}
