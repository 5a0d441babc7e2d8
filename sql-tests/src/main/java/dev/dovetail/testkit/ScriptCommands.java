package dev.dovetail.testkit;

import com.google.common.base.Splitter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.hydromatic.quidem.AbstractCommand;
import net.hydromatic.quidem.Command;
import net.hydromatic.quidem.CommandHandler;
import org.jspecify.annotations.Nullable;

/** The commands that {@link PlanScripts} adds to Quidem's, for one run of one script. */
final class ScriptCommands implements CommandHandler {
  private static final Splitter STATEMENTS =
      Splitter.onPattern("(?m);\\s*$").trimResults().omitEmptyStrings();

  /** Quidem reports a failed command in its output, mostly as a stack trace. */
  private static final Pattern FAILURE =
      Pattern.compile(
          "(?m)^(.*\\R\\tat .*\\(.*\\)|Expected error, but SQL command did not give one)$");

  /** What follows the last statement of a file may be only comments. */
  private static final Pattern ONLY_COMMENTS = Pattern.compile("(?:\\s*+--.*+)++");

  /** Quidem would read such a line of output as a comment, a command or a statement. */
  private static final Pattern NOT_OUTPUT = Pattern.compile("|[#!].*|.*;");

  private static final int LINES_BEFORE_TRACE = 12;

  private final Path script;
  private final PlanScripts.@Nullable Explainer explainer;
  private @Nullable AssertionError failure;

  ScriptCommands(Path script, PlanScripts.@Nullable Explainer explainer) {
    this.script = script;
    this.explainer = explainer;
  }

  /** What a command prints. */
  private interface Action {
    List<String> run(Command.Context context) throws Exception;
  }

  @Override
  public @Nullable Command parseCommand(List<String> lines, List<String> content, String line) {
    Action action = action(line.strip());
    return action == null ? null : new Step(List.copyOf(lines), List.copyOf(content), action);
  }

  /** Throws if a command failed, so that recording never accepts a stack trace as the answer. */
  void requireSuccess(String output) {
    if (failure != null) {
      throw failure;
    }
    Matcher trace = FAILURE.matcher(output);
    if (trace.find()) {
      List<String> before = output.substring(0, trace.end()).lines().toList();
      List<String> last =
          before.subList(Math.max(0, before.size() - LINES_BEFORE_TRACE), before.size());
      throw new AssertionError("A command of " + script + " failed:\n" + String.join("\n", last));
    }
  }

  private @Nullable Action action(String command) {
    if (command.startsWith("run ")) {
      Path file = script.resolveSibling(command.substring("run ".length()).strip());
      return context -> run(context, STATEMENTS.splitToList(Files.readString(file)));
    }
    return switch (command) {
      case "run" -> context -> run(context, List.of(sql(context)));
      case "lines" -> context -> rows(context, sql(context));
      case "explain" ->
          context ->
              explainer == null
                  ? rows(context, "EXPLAIN " + sql(context))
                  : explainer.explain(sql(context)).lines().toList();
      default -> null;
    };
  }

  private static List<String> run(Command.Context context, List<String> statements)
      throws SQLException {
    try (Statement statement = connection(context).createStatement()) {
      for (String sql : statements) {
        if (!ONLY_COMMENTS.matcher(sql).matches()) {
          statement.execute(sql);
        }
      }
    }
    return List.of();
  }

  private static List<String> rows(Command.Context context, String sql) throws SQLException {
    List<String> lines = new ArrayList<>();
    try (Statement statement = connection(context).createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        StringJoiner row = new StringJoiner(" | ");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(result.getString(column));
        }
        row.toString().lines().forEach(lines::add);
      }
    }
    return lines;
  }

  private static String sql(Command.Context context) {
    return context.previousSqlCommand().sql;
  }

  private static Connection connection(Command.Context context) {
    Connection connection = context.connection();
    if (connection == null) {
      throw new IllegalStateException("There is no connection: begin the script with !use NAME");
    }
    return connection;
  }

  /** One command in the script, with the output that is recorded above it. */
  private final class Step extends AbstractCommand {
    private final List<String> lines;
    private final List<String> recorded;
    private final Action action;

    Step(List<String> lines, List<String> recorded, Action action) {
      this.lines = lines;
      this.recorded = recorded;
      this.action = action;
    }

    @Override
    public void execute(Context context, boolean enabled) {
      try {
        context.echo(enabled && failure == null ? output(context) : recorded);
      } catch (Exception e) {
        failure =
            new AssertionError(
                String.join(" ", lines)
                    + " failed in "
                    + script
                    + ": "
                    + e.getMessage()
                    + after(context),
                e);
      }
      context.echo(lines);
    }

    /** Puts spaces around whatever would not be read back as output. */
    private List<String> output(Context context) throws Exception {
      return action.run(context).stream()
          .map(line -> NOT_OUTPUT.matcher(line).matches() ? " " + line + " " : line)
          .toList();
    }

    private String after(Context context) {
      return lines.get(0).startsWith("!run ") ? "" : "\n" + sql(context);
    }
  }
}
