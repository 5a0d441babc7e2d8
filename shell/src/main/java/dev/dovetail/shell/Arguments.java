package dev.dovetail.shell;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Doubles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Properties;

/** The command line, checked. */
final class Arguments {
  static final String USAGE =
      """
      Usage: dovetail [options]

      Opens a SQL shell, or runs the given statements and exits.

        -e SQL          run statements; may be repeated
        -f FILE         run a script; may be repeated
        --tpch SCALE    generate TPC-H as the default schema (scale 1 is about 1 GB)
        --data DIR      make a table of each Parquet or CSV file, or folder of them
        --model FILE    load the schemas of a Calcite model
        --catalog DIR   keep schemas, external tables, views and statistics there
        --config FILE   read the options' defaults from a properties file
        --spark MASTER  run queries on Spark, such as spark://host:7077 or 'local[4]'
        -h, --help      print this text

      The exit status is 1 after a statement that fails, and 2 for a wrong command line.
      In the shell, !help lists the commands and SET lists the options.
      """;

  /** Statements to run: the text itself, or the name of a file. */
  record Source(boolean isFile, String value) {}

  final List<Source> sources = new ArrayList<>();
  final List<Path> data = new ArrayList<>();
  final Properties connection = new Properties();
  OptionalDouble tpchScale = OptionalDouble.empty();
  boolean help;

  /** Throws an {@link IllegalArgumentException} that names a wrong argument. */
  Arguments(List<String> words) {
    Deque<String> rest = new ArrayDeque<>(words);
    while (!rest.isEmpty()) {
      String word = rest.pop();
      int equals = word.startsWith("--") ? word.indexOf('=') : -1;
      if (equals > 0) {
        rest.push(word.substring(equals + 1));
      }
      String option = equals > 0 ? word.substring(0, equals) : word;
      switch (option) {
        case "-h", "--help" -> help = true;
        case "-e" -> sources.add(new Source(false, value(option, rest)));
        case "-f" -> sources.add(new Source(true, existing(option, rest).toString()));
        case "--tpch" -> tpchScale = OptionalDouble.of(scale(value(option, rest)));
        case "--data" -> data.add(existing(option, rest));
        case "--model" -> connection.setProperty("model", existing(option, rest).toString());
        case "--config" -> connection.setProperty("config", existing(option, rest).toString());
        case "--spark" -> connection.setProperty("spark_master", value(option, rest));
        case "--catalog" -> connection.setProperty("catalog", value(option, rest));
        default -> throw new IllegalArgumentException("Unknown option " + word);
      }
    }
  }

  private static String value(String option, Deque<String> rest) {
    checkArgument(!rest.isEmpty(), "%s needs a value", option);
    return rest.pop();
  }

  private static Path existing(String option, Deque<String> rest) {
    Path path = Path.of(value(option, rest));
    checkArgument(Files.exists(path), "%s: %s does not exist", option, path);
    return path;
  }

  private static double scale(String text) {
    Double scale = Doubles.tryParse(text);
    if (scale == null || !(scale > 0) || scale.isInfinite()) {
      throw new IllegalArgumentException("--tpch needs a positive scale, such as 0.1, not " + text);
    }
    return scale;
  }
}
