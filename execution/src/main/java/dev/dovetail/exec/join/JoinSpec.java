package dev.dovetail.exec.join;

import com.google.common.primitives.Ints;
import dev.dovetail.collect.Each;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.expr.Expression;
import dev.dovetail.planner.physical.JoinKey;
import dev.dovetail.planner.physical.JoinKind;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * What a join computes, as {@link dev.dovetail.planner.physical.JoinCondition} defines it.
 *
 * <p>The output has the probe outputs, then the build outputs, then a mark join's mark. No other
 * column is gathered.
 */
public record JoinSpec(
    JoinKind kind,
    List<ColumnType> probeTypes,
    List<ColumnType> buildTypes,
    List<Key> keys,
    @Nullable PairTest residual,
    @Nullable PairTest comparison,
    @Nullable Indexing indexing,
    int[] probeOutputs,
    int[] buildOutputs)
    implements Serializable {

  /** An equality between a probe column and a build column. */
  public record Key(int probe, int build, JoinKey.Nulls nulls) implements Serializable {}

  /** A condition over a row that has the given probe columns, then the given build columns. */
  public record PairTest(Expression condition, int[] probeColumns, int[] buildColumns)
      implements Serializable {
    /** The rows that the condition reads, one for each pair. */
    Batch inputs(Batch probe, Batch build, Pairs pairs) {
      return pairs.gather(probe.columns(probeColumns), build.columns(buildColumns));
    }
  }

  /**
   * The index of the join's algorithm.
   *
   * @param isFallback whether it is built only if candidates turn out to be many
   */
  public record Indexing(JoinIndex.Factory factory, boolean isFallback) implements Serializable {}

  /** The match condition of an ASOF join, in which a probe row has only its nearest match. */
  AsofIndex.@Nullable Match asof() {
    return indexing != null && indexing.factory instanceof AsofIndex.Match match ? match : null;
  }

  List<ColumnType> outputTypes() {
    List<ColumnType> types = new ArrayList<>();
    types.addAll(Util.select(probeTypes, Ints.asList(probeOutputs)));
    types.addAll(Util.select(buildTypes, Ints.asList(buildOutputs)));
    if (kind == JoinKind.LEFT_MARK) {
      types.add(ColumnType.BOOLEAN);
    }
    return types;
  }

  /** Whether the join puts out pairs of rows, rather than rows of one side. */
  boolean outputsPairs() {
    return kind.outputsProbe() && kind.outputsBuild();
  }

  int outputWidth() {
    return probeOutputs.length + buildOutputs.length;
  }

  /** Whether something is put out for a probe row once all its candidates are known. */
  boolean tracksProbeRows() {
    return !kind.dropsUnmatchedProbeRows() || kind == JoinKind.LEFT_SEMI;
  }

  /** Whether one build row with a key is as good as any other. */
  boolean needsOnlyKeys() {
    return !kind.outputsBuild() && residual == null && comparison == null;
  }

  List<Key> keysWhere(JoinKey.Nulls nulls) {
    return Each.filter(keys, key -> key.nulls() == nulls);
  }

  /** The keys that every candidate pair agrees on. */
  List<Key> definiteKeys() {
    return Each.filter(keys, key -> key.nulls() != JoinKey.Nulls.UNKNOWN);
  }

  static int[] probeColumns(List<Key> keys) {
    return Ints.toArray(Each.map(keys, Key::probe));
  }

  static int[] buildColumns(List<Key> keys) {
    return Ints.toArray(Each.map(keys, Key::build));
  }
}
