package dev.dovetail.benchmark;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/**
 * A probe table in Parquet, and build tables with all, a half, a quarter and so on of its rows.
 * Each probe row has a random foreign key to each of them. Every table has one file for each
 * executor.
 */
record JoinTables(long probeRows) {
  /** How many times more rows the probe table has than each build table. */
  static final List<Integer> RATIOS = List.of(64, 32, 16, 8, 4, 2, 1);

  /** What a join reads of a row on either side: a key and a value. */
  static final int ROW_BYTES = 2 * Long.BYTES;

  private static final String VALUE = "CAST(hash(i, %d) %% 1000000000 AS BIGINT) AS v";

  /** Writes the files if they are missing, and makes them tables of both engines. */
  static JoinTables create(
      long rowsAtScaleOne, Settings settings, Hosts hosts, Engine dovetail, Engine duckdb)
      throws IOException, SQLException {
    JoinTables tables = new JoinTables(Math.round(rowsAtScaleOne * settings.scale));
    Loader loader = new Loader(settings.files, hosts.workers().size(), dovetail, duckdb);
    String keys =
        RATIOS.stream()
            .map(
                r ->
                    "CAST(hash(-i, %d) %% %d AS BIGINT) AS k%d"
                        .formatted(r, tables.buildRows(r), r))
            .collect(joining(", "));
    loader.add(tables.probe(), tables.probeRows, keys + ", " + VALUE.formatted(0));
    for (int ratio : RATIOS) {
      loader.add(tables.build(ratio), tables.buildRows(ratio), "i AS k, " + VALUE.formatted(ratio));
    }
    return tables;
  }

  long buildRows(int ratio) {
    return Math.max(1, probeRows / ratio);
  }

  String probe() {
    return "probe_" + probeRows;
  }

  String build(int ratio) {
    return "build_" + probeRows + "_" + ratio;
  }

  /** A join that sends its two inputs and nothing else. DuckDB takes the hint for a comment. */
  String join(int ratio, String hint) {
    return "SELECT /* +STRAIGHT_JOIN */ COUNT(*), MAX(p.v + b.v) FROM %s p JOIN %s %s b ON p.k%d = b.k"
        .formatted(probe(), hint.isEmpty() ? "" : "/* +" + hint + " */", build(ratio), ratio);
  }

  /** Makes one table at a time, from expressions over i, which counts its rows. */
  private record Loader(Path files, int parts, Engine dovetail, Engine duckdb) {
    void add(String table, long rows, String columns) throws IOException, SQLException {
      Path folder = files.resolve("joins-" + parts).resolve(table);
      if (!Files.exists(folder)) {
        Path partial = Files.createTempDirectory(Files.createDirectories(folder.getParent()), "");
        for (int part = 0; part < parts; part++) {
          duckdb.execute(
              "COPY (SELECT %s FROM range(%d, %d, %d) t (i) ORDER BY v) TO %s"
                  .formatted(
                      columns,
                      part,
                      rows,
                      parts,
                      Engine.quote(partial.resolve(part + ".parquet"))));
        }
        Files.move(partial, folder);
      }
      duckdb.execute(
          "CREATE VIEW %s AS FROM %s".formatted(table, Engine.quote(folder.resolve("*.parquet"))));
      dovetail.execute(
          "CREATE EXTERNAL TABLE %s STORED AS PARQUET LOCATION %s"
              .formatted(table, Engine.quote(folder)));
    }
  }
}
