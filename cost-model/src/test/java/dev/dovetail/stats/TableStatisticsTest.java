package dev.dovetail.stats;

import static dev.dovetail.stats.TableStatistics.UNKNOWN;
import static dev.dovetail.stats.TableStatistics.ofRows;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.OptionalDouble;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.Statistics;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.junit.jupiter.api.Test;

/** Which figure wins, and what is refused. */
class TableStatisticsTest {
  private static final ColumnStatistics COMPUTED =
      ColumnStatistics.UNKNOWN
          .withDistinctValues(1)
          .withNulls(10)
          .withFrequencies(List.of(new CommonValue("a", 1)), List.of());

  @Test
  void rowCountIsDeclaredThenExactThenComputedThenEstimated() {
    assertThat(rows(new ExactTable(), ofRows(1), ofRows(3)), is(OptionalDouble.of(1)));
    assertThat(rows(new ExactTable(), UNKNOWN, ofRows(3)), is(OptionalDouble.of(2)));
    assertThat(rows(new Table(4.0), UNKNOWN, ofRows(3)), is(OptionalDouble.of(3)));
    assertThat(rows(new Table(4.0), UNKNOWN, UNKNOWN), is(OptionalDouble.of(4)));
    assertThat(rows(new Table(null), UNKNOWN, UNKNOWN), is(OptionalDouble.empty()));
    assertThat(rows(new Table(-1.0), UNKNOWN, UNKNOWN), is(OptionalDouble.empty()));
  }

  @Test
  void declaredValuesDisplaceComputedFrequencies() {
    ColumnStatistics counted = ColumnStatistics.UNKNOWN.withDistinctValues(7).orElse(COMPUTED);
    assertThat(counted, is(ColumnStatistics.UNKNOWN.withDistinctValues(7).withNulls(10)));
    assertThat(
        ColumnStatistics.UNKNOWN.withAverageSize(9).orElse(COMPUTED),
        is(COMPUTED.withAverageSize(9)));
  }

  @Test
  void grownTableKeepsItsShareOfNullsAndItsKeys() {
    TableStatistics computed =
        ofRows(100)
            .withColumn(0, COMPUTED)
            .withColumn(
                1, ColumnStatistics.UNKNOWN.withDistinctValues(100).withLow(1).withHigh(100));
    TableStatistics grown =
        TableStatistics.resolve(UNKNOWN, OptionalDouble.of(1000), computed, UNKNOWN);
    assertThat(grown.column(0), is(COMPUTED.withNulls(100)));
    assertThat(grown.column(1), is(ColumnStatistics.UNKNOWN.withDistinctValues(1000)));
  }

  @Test
  void impossibleCountsAreRefused() {
    assertThat(
        assertThrows(IllegalArgumentException.class, () -> ofRows(-1)).getMessage(),
        containsString("row count"));
    assertThrows(
        IllegalArgumentException.class, () -> ColumnStatistics.UNKNOWN.withNulls(Double.NaN));
    assertThrows(
        IllegalArgumentException.class,
        () -> ColumnStatistics.UNKNOWN.withDistinctValues(Double.POSITIVE_INFINITY));
  }

  private static OptionalDouble rows(
      Table table, TableStatistics declared, TableStatistics computed) {
    RelOptTable wrapped =
        RelOptTableImpl.create(
            null,
            table.getRowType(new JavaTypeFactoryImpl()),
            ImmutableList.of("t"),
            table,
            (Expression) null);
    return StatisticsSource.resolve(wrapped, declared, computed).rowCount();
  }

  private static class Table extends AbstractTable {
    private final Double estimate;

    Table(Double estimate) {
      this.estimate = estimate;
    }

    @Override
    public Statistic getStatistic() {
      return Statistics.of(estimate, null, null, null);
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types.builder().add("k", SqlTypeName.INTEGER).build();
    }
  }

  private static final class ExactTable extends Table implements ExactRowCount {
    ExactTable() {
      super(4.0);
    }

    @Override
    public long exactRowCount() {
      return 2;
    }
  }
}
