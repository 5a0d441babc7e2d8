package dev.dovetail.jdbc;

import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.schema.SchemaPlus;

/** A connection, with short ways to run statements on it. */
final class Database implements AutoCloseable {
  final Connection connection;

  Database(String properties) throws SQLException {
    connection = DriverManager.getConnection("jdbc:dovetail:" + properties);
  }

  /** Starts another JVM, whose program is given a folder. */
  static Process startProcess(Class<?> program, Path folder) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            program.getName(),
            folder.toString())
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start();
  }

  Database run(String... statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
    return this;
  }

  /** The rows, separated by "; ", with commas between their cells. */
  String query(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return text(statement.executeQuery(sql));
    }
  }

  static String text(ResultSet rows) throws SQLException {
    StringJoiner all = new StringJoiner("; ");
    while (rows.next()) {
      StringJoiner row = new StringJoiner(",");
      for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
        row.add(rows.getString(i));
      }
      all.add(row.toString());
    }
    return all.toString();
  }

  String error(String sql) {
    return assertThrows(SQLException.class, () -> run(sql)).getMessage();
  }

  List<String> warnings(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
      List<String> messages = new ArrayList<>();
      for (SQLWarning w = statement.getWarnings(); w != null; w = w.getNextWarning()) {
        messages.add(w.getMessage());
      }
      return messages;
    }
  }

  SchemaPlus root() throws SQLException {
    return connection.unwrap(CalciteConnection.class).getRootSchema();
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
