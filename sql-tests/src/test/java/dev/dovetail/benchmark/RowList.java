package dev.dovetail.benchmark;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.DataContext;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeImpl;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.rel.type.RelProtoDataType;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.Statistic;
import org.apache.calcite.schema.Statistics;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeFactoryImpl;
import org.apache.calcite.sql.type.SqlTypeName;

/** A table over a list of rows, as an adapter would offer it. */
final class RowList extends AbstractTable implements ScannableTable {
  private static final int MAX_SHARED_VALUES = 100_000;

  private final RelProtoDataType rowType;
  private final List<Object[]> rows;

  RowList(RelProtoDataType rowType, List<Object[]> rows) {
    this.rowType = rowType;
    this.rows = rows;
  }

  /** The rows of one of DuckDB's tables. Repeated values are shared, to spare the heap. */
  static RowList copyOf(Engine duckdb, String table) throws SQLException {
    try (Statement statement = duckdb.connection().createStatement()) {
      ResultSet result = statement.executeQuery("FROM " + table);
      ResultSetMetaData columns = result.getMetaData();
      RelDataTypeFactory.Builder rowType =
          new SqlTypeFactoryImpl(RelDataTypeSystem.DEFAULT).builder();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        SqlTypeName type = SqlTypeName.getNameForJdbcType(columns.getColumnType(i));
        if (type == SqlTypeName.DECIMAL) {
          rowType.add(columns.getColumnName(i), type, columns.getPrecision(i), columns.getScale(i));
        } else {
          rowType.add(columns.getColumnName(i), type);
        }
        rowType.nullable(columns.isNullable(i) != ResultSetMetaData.columnNoNulls);
      }
      List<Object[]> rows = new ArrayList<>();
      Map<Object, Object> shared = new HashMap<>();
      while (result.next()) {
        Object[] row = new Object[columns.getColumnCount()];
        for (int i = 0; i < row.length; i++) {
          Object value = result.getObject(i + 1);
          value = value instanceof LocalDate date ? (Object) (int) date.toEpochDay() : value;
          row[i] = shared.computeIfAbsent(value, first -> first);
        }
        rows.add(row);
        if (shared.size() > MAX_SHARED_VALUES) {
          shared.clear();
        }
      }
      return new RowList(RelDataTypeImpl.proto(rowType.build()), rows);
    }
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
