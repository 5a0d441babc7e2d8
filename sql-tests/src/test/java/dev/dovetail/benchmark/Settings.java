package dev.dovetail.benchmark;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Maps;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The benchmark's options. */
final class Settings {
  static final String USAGE =
      """
        --scale N        the size of the data; 1 is TPC-H's 1 GB (default 1)
        --only REGEX     which cases to run, such as 'q9|q18'
        --runs N         timed runs of each case, of which the median counts (default 5)
        --warm-up N      passes over all the queries before any is timed (default 4)
        --analyze BOOL   whether tpch, parquet and workload use COMPUTE STATS (default true)
        --set NAME=V     a Dovetail option; may be repeated
        --seconds N      how long the concurrency suite runs (default 600)
        --calcite N      seconds that stock Calcite gets for a query; 0 leaves it out (default 60)
        --files DIR      where generated files are kept (default sql-tests/target/benchmark)
        --setup FILE     for workload and estimates, DuckDB statements that create the tables
        --queries FILE   and the queries, each after a line "-- name"
        --older PATH     for the start suite, the checkout or the dovetail.jar to compare with
        --checkout DIR   and the checkout whose launcher is measured (default this one)
        --jfr FILE       where the profile suite writes its recording (default benchmark.jfr)
      """;

  /** Options that do not suit the suite. */
  static final class Misuse extends RuntimeException {
    private static final long serialVersionUID = 1;

    Misuse(String message) {
      super(message);
    }
  }

  double scale = 1;
  Pattern only = Pattern.compile(".*");
  int runs = 5;
  int warmUpPasses = 4;
  int calciteSeconds = 60;
  int seconds = 600;
  Path files = Path.of("sql-tests", "target", "benchmark");
  boolean analyze = true;
  Path older;
  Path checkout = Path.of("");
  Path setup;
  Path queries;
  Path recording = Path.of("benchmark.jfr");
  final List<String> options = new ArrayList<>();

  private final List<String> words;

  Settings(List<String> words) {
    this.words = words;
    for (int i = 0; i < words.size(); i += 2) {
      checkArgument(i + 1 < words.size(), "%s needs a value.", words.get(i));
      String value = words.get(i + 1);
      switch (words.get(i)) {
        case "--scale" -> scale = Double.parseDouble(value);
        case "--only" -> only = Pattern.compile(value);
        case "--runs" -> runs = Integer.parseInt(value);
        case "--warm-up" -> warmUpPasses = Integer.parseInt(value);
        case "--analyze" -> {
          checkArgument(value.matches("true|false"), "--analyze needs true or false.");
          analyze = Boolean.parseBoolean(value);
        }
        case "--older" -> older = Path.of(value);
        case "--checkout" -> checkout = Path.of(value);
        case "--setup" -> setup = Path.of(value);
        case "--queries" -> queries = Path.of(value);
        case "--set" -> options.add(value);
        case "--calcite" -> calciteSeconds = Integer.parseInt(value);
        case "--seconds" -> seconds = Integer.parseInt(value);
        case "--files" -> files = Path.of(value);
        case "--jfr" -> recording = Path.of(value);
        default -> throw new IllegalArgumentException("Unknown option " + words.get(i));
      }
    }
    checkArgument(scale > 0 && runs > 0, "The scale and the number of runs must be positive.");
  }

  Settings atScale(double other) {
    Settings copy = new Settings(words);
    copy.scale = other;
    return copy;
  }

  /** The cases that {@code --only} names, in order. */
  <T> Map<String, T> chosen(Map<String, T> cases) {
    Map<String, T> chosen = Maps.filterKeys(cases, name -> only.matcher(name).matches());
    if (chosen.isEmpty()) {
      throw new Misuse("--only matches none of " + cases.keySet());
    }
    return chosen;
  }
}
