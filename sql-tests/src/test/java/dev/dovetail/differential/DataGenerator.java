package dev.dovetail.differential;

import dev.dovetail.differential.DataTable.Column;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * Generates tables whose values often meet: few distinct keys, duplicates, NULLs, skew, and equal
 * values in different types. Some tables are empty, and some fill more than one batch.
 */
final class DataGenerator {
  private static final int TABLES = 6;
  private static final int LARGE_ROWS = 4_500;
  private static final int NEW_YEAR_2026_DAYS = 20_454;
  private static final long HALF_DAY_MILLIS = 12L * 60 * 60 * 1000;
  private static final List<String> WORDS = List.of("a", "Aa", "BB", "", "é", "ab", "a ", "abc");

  private final Dice dice;

  private DataGenerator(long seed) {
    this.dice = new Dice(seed);
  }

  static List<DataTable> tables(long seed) {
    DataGenerator generator = new DataGenerator(seed);
    return IntStream.range(0, TABLES).mapToObj(generator::table).toList();
  }

  private DataTable table(int number) {
    int size =
        switch (number) {
          case 0 -> dice.between(2, 3);
          case 1 -> dice.percent(50) ? dice.below(2) : dice.between(3, 6);
          case 2 -> dice.percent(25) ? LARGE_ROWS + dice.below(500) : dice.between(15, 60);
          default -> dice.between(4, 10);
        };
    List<Column> columns = columns();
    int nullPercent = dice.pick(List.of(0, 10, 20, 40));
    int hotPercent = dice.pick(List.of(0, 0, 20, 50));
    int distinct = Math.max(dice.between(3, 6), size / 20);
    List<Object[]> rows = new ArrayList<>();
    for (int id = 0; id < size; id++) {
      Object[] row = new Object[columns.size()];
      row[0] = id;
      for (int i = 1; i < row.length; i++) {
        Column column = columns.get(i);
        boolean isNull = column.nullable() && dice.percent(nullPercent);
        row[i] = isNull ? null : value(column, dice.percent(hotPercent) ? 1 : dice.below(distinct));
      }
      rows.add(row);
    }
    return new DataTable("t" + number, columns, rows, 1L << dice.below(30));
  }

  /** The first column is unique. */
  private List<Column> columns() {
    return List.of(
        new Column("id", Type.INTEGER, SqlTypeName.INTEGER, 0, 0, false),
        column("a", Type.INTEGER, 0, 0, SqlTypeName.INTEGER),
        column("b", Type.INTEGER, 0, 0, SqlTypeName.INTEGER, SqlTypeName.BIGINT),
        column(
            "n",
            Type.NUMBER,
            dice.pick(List.of(9, 15, 25)),
            dice.between(1, 4),
            SqlTypeName.DECIMAL,
            SqlTypeName.DECIMAL,
            SqlTypeName.DOUBLE,
            SqlTypeName.BIGINT,
            SqlTypeName.SMALLINT),
        column("s", Type.TEXT, dice.between(6, 9), 0, SqlTypeName.VARCHAR),
        column("d", Type.TIME, 0, 0, SqlTypeName.DATE, SqlTypeName.TIMESTAMP));
  }

  private Column column(String name, Type type, int precision, int scale, SqlTypeName... choices) {
    return new Column(name, type, dice.pick(List.of(choices)), precision, scale, dice.percent(80));
  }

  private Object value(Column column, int key) {
    boolean odd = column.type() != Type.INTEGER && dice.percent(20);
    return switch (column.sqlType()) {
      case INTEGER -> key;
      case SMALLINT -> (short) (odd ? -key : key);
      case BIGINT -> odd ? (1L << Integer.SIZE) + key : (long) key;
      case DECIMAL -> BigDecimal.valueOf(odd ? key + 0.5 : key).setScale(column.scale());
      case DOUBLE -> odd ? dice.pick(List.of(-0.0, Double.NaN, key + 0.5)) : (Double) (double) key;
      case VARCHAR -> key < WORDS.size() ? WORDS.get(key) : "w" + key;
      case DATE -> NEW_YEAR_2026_DAYS + key;
      case TIMESTAMP -> (2L * (NEW_YEAR_2026_DAYS + key) + (odd ? 1 : 0)) * HALF_DAY_MILLIS;
      default -> throw new AssertionError(column);
    };
  }
}
