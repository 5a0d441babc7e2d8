package dev.dovetail.connector.tpch;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.table.MemoryTable;
import dev.dovetail.planner.sql.DovetailTypeFactory;
import dev.dovetail.stats.TableStatistics;
import io.trino.tpch.LineItemGenerator;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.calcite.DataContexts;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The generated tables, against the generator that they come from. */
class TpchSchemaTest {
  @Test
  void holdsTheGeneratorsRowsInOrder() {
    List<Double> progress = new ArrayList<>();
    TpchSchema schema = TpchSchema.generate(0.01, 3, progress::add);
    assertThat(schema.getTableMap().keySet(), hasSize(8));
    assertThat(progress, is(progress.stream().sorted().toList()));
    assertThat(progress.get(progress.size() - 1), is(1.0));

    MemoryTable lineitem = (MemoryTable) schema.getTableMap().get("lineitem");
    List<ColumnType> types = ColumnType.ofFields(lineitem.getRowType(new DovetailTypeFactory()));
    assertThat(
        List.of(types.get(0).toString(), types.get(5).toString()),
        contains("BIGINT", "DECIMAL(15, 2)"));
    assertThat(lineitem.unwrap(TableStatistics.class).rowCount().orElseThrow(), is(60_175.0));
    Iterator<Object[]> rows = lineitem.scan(DataContexts.EMPTY).iterator();
    new LineItemGenerator(0.01, 1, 1)
        .forEach(
            item -> {
              Object[] row = rows.next();
              assertThat(
                  List.of(row[0], row[5], row[10], row[14], row[15]),
                  contains(
                      item.getOrderKey(),
                      BigDecimal.valueOf(item.getExtendedPriceInCents(), 2),
                      item.getShipDate(),
                      item.getShipMode(),
                      item.getComment()));
            });
    assertThat(rows.hasNext(), is(false));
  }

  @ParameterizedTest
  @CsvSource({"0, at least", "NaN, at least", "100000, -Xmx"})
  void refusesAScaleThatCannotWork(double scale, String message) {
    assertThat(
        assertThrows(
                IllegalArgumentException.class, () -> TpchSchema.generate(scale, 1, share -> {}))
            .getMessage(),
        containsString(message));
  }
}
