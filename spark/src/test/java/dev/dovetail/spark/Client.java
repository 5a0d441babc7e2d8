package dev.dovetail.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.AggregateFunctionImpl;
import org.apache.calcite.schema.impl.ScalarFunctionImpl;

/** A connection, with the tests' tables and functions. */
record Client(Connection connection) implements AutoCloseable {
  static final int SALES = 120_000;
  static final int ITEMS = 20_000;

  /** Half of the sales are of item 7, and a tenth have no item. Some items have no sale. */
  static void writeFiles(Path folder) throws IOException {
    for (int region = 0; region < 3; region++) {
      StringBuilder sales = new StringBuilder("id,item,amount\n");
      for (int id = region; id < SALES; id += 3) {
        String item = id % 2 == 0 ? "7" : id % 10 == 1 ? "" : Integer.toString(id % (ITEMS + 501));
        sales.append(id + "," + item + "," + id % 97 + "\n");
      }
      Path partition = Files.createDirectories(folder.resolve("sales").resolve("region=" + region));
      Files.writeString(partition.resolve("part.csv"), sales);
    }
    Files.write(
        folder.resolve("items.csv"),
        Stream.concat(
                Stream.of("id,name,kind"),
                IntStream.range(-50, ITEMS - 50)
                    .mapToObj(id -> id + ",item " + id + "," + Math.floorMod(id, 13)))
            .toList());
  }

  /** Connects to a Spark master, or for a null one runs in this JVM. */
  static Client open(String master, Path folder) throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("file_root", folder.toString());
    properties.setProperty("file_write", "true");
    if (master != null) {
      properties.setProperty("spark_master", master);
    }
    Client client = new Client(DriverManager.getConnection("jdbc:dovetail:", properties));
    client.execute(
        "CREATE EXTERNAL TABLE sales STORED AS CSV LOCATION '" + folder.resolve("sales") + "'",
        "CREATE EXTERNAL TABLE items STORED AS CSV LOCATION '" + folder.resolve("items.csv") + "'",
        "CREATE TABLE kinds (kind BIGINT, label VARCHAR)",
        "INSERT INTO kinds VALUES (0, 'zero'), (1, 'one'), (7, 'seven'), (99, 'none'), (NULL, 'null')");
    SchemaPlus root = client.connection.unwrap(CalciteConnection.class).getRootSchema();
    root.add("die_once", ScalarFunctionImpl.create(Probes.class, "dieOnce"));
    root.add("fail_in_attempts", ScalarFunctionImpl.create(Probes.class, "failInAttempts"));
    root.add("lose_others", ScalarFunctionImpl.create(Probes.class, "loseOthers"));
    root.add("meet", ScalarFunctionImpl.create(Probes.class, "meet"));
    root.add("wait_in_task", ScalarFunctionImpl.create(Probes.class, "waitInTask"));
    root.add("total", AggregateFunctionImpl.create(Probes.Total.class));
    root.add("numbers", new NumbersTable(500_000));
    root.add("pid", ScalarFunctionImpl.create(Probes.class, "pid"));
    return client;
  }

  void execute(String... statements) throws SQLException {
    for (String sql : statements) {
      try (Statement statement = connection.createStatement()) {
        statement.execute(sql);
      }
    }
  }

  /** Each row as its values between bars. */
  List<String> rows(String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        List<String> values = new ArrayList<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          values.add(result.getString(column));
        }
        rows.add(String.join("|", values));
      }
      return rows;
    }
  }

  /** What the last query's profile says. */
  String summary() throws SQLException {
    return String.join("\n", rows("SUMMARY"));
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
