package dev.dovetail.exec.expr;

import com.google.common.collect.MapMaker;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.stats.RowSample;
import dev.dovetail.stats.SampleEvaluator;
import java.util.BitSet;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.calcite.DataContexts;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;

/** Runs a predicate on a table's row sample, if kernels alone can. */
public final class KernelSampleEvaluator implements SampleEvaluator {
  /** Each sample's columns as vectors, filled in as predicates need them. */
  private static final Map<RowSample, Map<Integer, Vector>> VECTORS =
      new MapMaker().weakKeys().makeMap();

  private final RexBuilder rexBuilder;

  public KernelSampleEvaluator(RexBuilder rexBuilder) {
    this.rexBuilder = rexBuilder;
  }

  @Override
  public Optional<BitSet> matches(RexNode predicate, RelDataType rowType, RowSample sample) {
    try {
      Expression expression = Expression.of(predicate, rexBuilder);
      if (expression.needsGeneratedCode()) {
        return Optional.empty();
      }
      Map<Integer, Vector> vectors =
          VECTORS.computeIfAbsent(sample, unused -> new ConcurrentHashMap<>());
      Vector[] columns = new Vector[rowType.getFieldCount()];
      for (int column : expression.kernel.columns) {
        ColumnType type = ColumnType.of(rowType.getFieldList().get(column).getType());
        columns[column] =
            vectors.computeIfAbsent(column, ordinal -> type.vectorOf(sample.column(ordinal)));
      }
      Batch passed = expression.filter(DataContexts.EMPTY).apply(new Batch(columns, sample.size()));
      BitSet rows = new BitSet();
      for (int i = 0; i < passed.size(); i++) {
        rows.set(passed.position(i));
      }
      return Optional.of(rows);
    } catch (DataException e) {
      return Optional.empty();
    }
  }
}
