package dev.dovetail.exec.table;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.is;

import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DoubleVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.stats.ColumnNeed;
import dev.dovetail.stats.RowSample;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.DataContexts;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The sample of a table that is too large to be read whole. */
class SampledTableTest {
  private static final int SPLIT_ROWS = 4000;
  private static final double OUTLIER = 1e9;
  private static final double[] PRICES =
      IntStream.range(0, SPLIT_ROWS).mapToDouble(row -> row == 77 ? OUTLIER : row).toArray();

  private record Prices(double upperBound) implements Split {
    @Override
    public long rowCount() {
      return SPLIT_ROWS;
    }

    @Override
    public Bounds bounds(int column) {
      return new Bounds(new DoubleVector(new double[] {0, upperBound}, null, 2), false, true);
    }

    @Override
    public Cursor open() {
      return new Cursor() {
        private int batches;

        @Override
        public int advance() {
          return batches++ == 0 ? SPLIT_ROWS : 0;
        }

        @Override
        public Vector column(int column, int[] rows, int count) {
          return new DoubleVector(PRICES, null, SPLIT_ROWS);
        }
      };
    }
  }

  private static final class Sales extends AbstractTable implements ColumnarTable {
    private final double upperBound;

    Sales(double upperBound) {
      this.upperBound = upperBound;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types.builder().add("price", SqlTypeName.DOUBLE).build();
    }

    @Override
    public String sourceName() {
      return "SALES";
    }

    @Override
    public Object version() {
      return 1;
    }

    @Override
    public SplitSource splits(Request request) {
      return SplitSource.of(Stream.generate(() -> new Prices(upperBound)).limit(1000).toList());
    }
  }

  /** Parquet's upper bound of doubles is NaN. */
  @ParameterizedTest
  @ValueSource(doubles = {OUTLIER, Double.NaN})
  void outliersAreFavouredWhateverTheUpperBound(double upperBound) {
    RowSample kept =
        SampledTable.statistics(
                new Sales(upperBound),
                List.of(ColumnType.DOUBLE),
                Map.of(0, ColumnNeed.VALUES),
                1,
                DataContexts.EMPTY)
            .sample();
    assertThat(kept.column(0), hasItem(OUTLIER));
    assertThat(kept.isUniform(), is(false));
  }
}
