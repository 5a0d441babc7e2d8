package dev.dovetail;

import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Runs SQL, and gives its rows as text. */
public final class Rows {
  private static final MathContext COMPARED_DIGITS = new MathContext(10);

  private Rows() {}

  public static void execute(Connection connection, String... statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  /** In the order in which they come, such as {@code 1|Ann|null}, with numbers rounded. */
  public static List<String> of(Connection connection, String sql) throws SQLException {
    return read(
        connection,
        sql,
        (row, column) ->
            row.getObject(column) instanceof Number number
                ? new BigDecimal(number.toString(), COMPARED_DIGITS)
                    .stripTrailingZeros()
                    .toPlainString()
                : row.getString(column));
  }

  /** Sorted, with each value as the driver's object prints. */
  public static List<String> exact(Connection connection, String sql) throws SQLException {
    return read(connection, sql, (row, column) -> String.valueOf(row.getObject(column))).stream()
        .sorted()
        .toList();
  }

  /** Prints one value. */
  private interface CellText {
    String of(ResultSet row, int column) throws SQLException;
  }

  private static List<String> read(Connection connection, String sql, CellText text)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      ResultSet result = statement.executeQuery(sql);
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(text.of(result, i));
        }
        rows.add(row.toString());
      }
      return rows;
    }
  }

  public static List<String> sorted(Connection connection, String sql) throws SQLException {
    return of(connection, sql).stream().sorted().toList();
  }

  public static String plan(Connection connection, String sql) throws SQLException {
    return String.join("\n", of(connection, "EXPLAIN " + sql));
  }
}
