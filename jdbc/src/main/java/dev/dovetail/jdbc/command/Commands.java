package dev.dovetail.jdbc.command;

import dev.dovetail.jdbc.session.Execution;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/** Tells statements apart by their first words. What is not Dovetail's own is Calcite's SQL. */
public final class Commands {
  private Commands() {}

  /** Parses a whole statement; nothing takes effect until the command is run. */
  public static Command parse(String sql, Execution execution) {
    Words words = new Words(sql, execution);
    if (words.atEnd()) {
      throw new IllegalArgumentException("The statement is empty.");
    }
    if (words.at("SELECT") || words.at("WITH")) {
      return QueryCommand.of(words.statement());
    }
    execution.mayChangeSchemas();
    boolean onStatistics =
        words.at("COMPUTE")
            || words.at("ANALYZE")
            || words.at("DROP", "STATS")
            || words.at("IMPORT", "STATS")
            || words.at("ALTER", "TABLE");
    boolean onObjects = !onStatistics && words.atOneOf("CREATE", "DROP", "COPY", "IMPORT");
    if (words.at("ADVISE") || (words.at("EXPLAIN") && !words.at("EXPLAIN", "ANALYZE"))) {
      execution.planOnly();
    }
    Command own = parseOwn(words);
    if (own == null) {
      return QueryCommand.of(words.statement());
    }
    words.end();
    return onStatistics || onObjects ? writing(own, onObjects) : own;
  }

  /** Returns what gives a prepared statement its command at each run. */
  public static Function<Execution, Command> prepare(String sql, Execution execution) {
    if (parse(sql, execution) instanceof QueryCommand command && command.isQuery) {
      PreparedQuery query = new PreparedQuery(sql);
      return run -> query;
    }
    return run -> parse(sql, run);
  }

  /**
   * A command that a read-only connection refuses.
   *
   * @param matters whether a rollback must say that it could not undo it. Statistics do not matter.
   */
  static Command writing(Command command, boolean matters) {
    return new Command() {
      @Override
      public Result run(Execution execution) {
        execution.session().changes().checkAllowed();
        Result result = command.run(execution);
        if (matters) {
          execution.session().changes().madePermanent();
        }
        return result;
      }

      @Override
      public Shape describe(Execution execution) {
        return command.describe(execution);
      }
    };
  }

  /** A command that stores a query's rows, and so takes its parameters. */
  static Command over(Words.Parsed query, Command command) {
    return new Command() {
      @Override
      public Result run(Execution execution) {
        return command.run(execution);
      }

      @Override
      public Shape describe(Execution execution) {
        return new Shape(
            List.of(), List.of(), query.translate(execution).parameterTypes().getFieldList());
      }
    };
  }

  /** A command that runs a plan that the application built. */
  public static Command of(RelNode plan) {
    return QueryCommand.of(plan);
  }

  private static @Nullable Command parseOwn(Words words) {
    if (words.take("SET") || words.take("ALTER", "SESSION", "SET")) {
      return OptionCommands.set(words);
    } else if (words.take("UNSET")
        || words.take("RESET")
        || words.take("ALTER", "SESSION", "RESET")) {
      return OptionCommands.unset(words);
    } else if (!words.at("EXPLAIN", "PLAN") && words.take("EXPLAIN")) {
      return PlanCommands.explain(words);
    } else if (words.take("SUMMARY")) {
      return PlanCommands::summary;
    } else if (words.take("ADVISE")) {
      return PlanCommands.advise(words);
    } else if (words.take("COMPUTE")) {
      boolean incremental = words.take("INCREMENTAL");
      words.expect("STATS");
      return incremental
          ? StatisticsCommands.computeIncrementally(words)
          : StatisticsCommands.compute(words);
    } else if (words.take("ANALYZE")) {
      words.take("TABLE");
      return StatisticsCommands.compute(words);
    } else if (words.take("DROP", "STATS")) {
      return StatisticsCommands.drop(words);
    } else if (words.take("ALTER", "TABLE")) {
      return StatisticsDeclarations.parse(words);
    } else if (words.take("IMPORT")) {
      return words.oneOf("STATS", "SCHEMA").equals("STATS")
          ? StatisticsImport.parse(words)
          : SchemaImport.parse(words);
    } else if (words.take("SHOW")) {
      return show(words);
    } else if (words.take("USE")) {
      return SchemaCommands.use(words);
    } else if (words.take("DESCRIBE") || words.take("DESC")) {
      return SchemaCommands.describe(words);
    } else if (words.hasForeignGrammar()) {
      return null;
    } else if (words.take("COPY")) {
      return FileCommands.copy(words);
    } else if (words.take("CREATE")) {
      return create(words);
    } else if (words.take("DROP")) {
      String kind = words.oneOf("TABLE", "VIEW", "SCHEMA", "DATABASE", "STATS");
      return kind.equals("TABLE") || kind.equals("VIEW")
          ? TableCommands.drop(words, kind.equals("VIEW"))
          : SchemaCommands.drop(words);
    }
    return null;
  }

  private static Command create(Words words) {
    if (words.take("SCHEMA") || words.take("DATABASE")) {
      return SchemaCommands.create(words);
    }
    boolean replace = words.take("OR", "REPLACE");
    if (words.take("VIEW")) {
      return ViewStatement.parse(words, replace);
    } else if (!words.atOneOf("TABLE", "EXTERNAL", "TEMPORARY", "TEMP")) {
      throw words.expected("TABLE or VIEW or EXTERNAL");
    }
    return TableCommands.createTable(TableStatement.parse(words, replace));
  }

  private static Command show(Words words) {
    String what =
        words.oneOf(
            "TABLES",
            "SCHEMAS",
            "DATABASES",
            "SESSION",
            "CREATE",
            "COLUMNS",
            "PARTITIONS",
            "TABLE",
            "COLUMN",
            "STATS");
    return switch (what) {
      case "TABLES" -> SchemaCommands.showTables(words);
      case "SCHEMAS", "DATABASES" -> SchemaCommands.showSchemas(words);
      case "CREATE" -> DdlPrinter.show(words);
      case "COLUMNS" -> TableReports.columns(words);
      case "PARTITIONS" -> TableReports.partitions(words);
      case "SESSION" -> OptionCommands::list;
      case "STATS" -> {
        words.expect("FOR");
        yield StatisticsReports.show(words, StatisticsReports::all);
      }
      default -> {
        words.expect("STATS");
        yield StatisticsReports.show(
            words, what.equals("TABLE") ? StatisticsReports::table : StatisticsReports::columns);
      }
    };
  }

  /** A command that looks names up and changes the catalog, as one step. */
  static Command changing(BiConsumer<Execution, Names> change) {
    return execution ->
        execution
            .catalog()
            .change(
                () -> {
                  change.accept(execution, new Names(execution));
                  return Result.DONE;
                });
  }
}
