package dev.dovetail.benchmark;

import dev.dovetail.estimates.EstimateErrors;
import java.nio.file.Files;
import java.nio.file.Path;

/** The factors by which the estimated rows of joins are off, beside DuckDB's. */
final class EstimatesSuite {
  private static final int JOINS_PER_SCALE = 100;

  private EstimatesSuite() {}

  static void run(Settings settings, Report report) throws Exception {
    Path folder = Files.createDirectories(settings.files.resolve("estimates"));
    EstimateErrors errors =
        settings.setup == null && settings.queries == null
            ? EstimateErrors.onForum((int) Math.ceil(JOINS_PER_SCALE * settings.scale), folder)
            : on(settings, folder);
    print("Automatic statistics", errors.automatic(), errors.duckdb(), report);
    print("After COMPUTE STATS", errors.computed(), errors.duckdb(), report);
  }

  private static EstimateErrors on(Settings settings, Path folder) throws Exception {
    var queries = settings.chosen(WorkloadSuite.queries(settings)).values();
    return EstimateErrors.on(Files.readString(settings.setup), queries, folder);
  }

  private static void print(
      String title, EstimateErrors.Spread own, EstimateErrors.Spread peer, Report report) {
    report.note("%n%s", title);
    report.startTable("Dovetail", "DuckDB");
    report.row("median", own.median(), peer.median(), "");
    report.row("90th", own.ninetieth(), peer.ninetieth(), "");
  }
}
