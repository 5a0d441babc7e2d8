package dev.dovetail.benchmark;

import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelProtoDataType;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.Statistics;
import org.apache.calcite.schema.impl.AbstractTable;

/** A table over a list of rows, as an adapter would offer it. */
final class RowList extends AbstractTable implements ScannableTable {
  private final RelProtoDataType rowType;
  private final List<Object[]> rows;

  RowList(RelProtoDataType rowType, List<Object[]> rows) {
    this.rowType = rowType;
    this.rows = rows;
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    return rowType.apply(types);
  }

  @Override
  public Statistic getStatistic() {
    return Statistics.of(rows.size(), List.of());
  }

  @Override
  public Enumerable<Object[]> scan(DataContext context) {
    return Linq4j.asEnumerable(rows);
  }
}
