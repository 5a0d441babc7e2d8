package dev.dovetail.testkit;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import net.hydromatic.quidem.Quidem;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.DynamicTest;

/**
 * Runs Quidem scripts, which hold statements together with their expected plans and rows.
 *
 * <pre>
 * &#64;TestFactory
 * Stream&lt;DynamicTest&gt; plans() throws IOException {
 *   return PlanScripts.onConnections(name -&gt; DriverManager.getConnection("jdbc:dovetail:"))
 *       .testsIn(Path.of("src/test/resources/plans"));
 * }
 * </pre>
 *
 * <p>Beside Quidem's own commands ({@code !use}, {@code !ok}, {@code !error}, ...), a statement may
 * be followed by {@code !explain} for its plan, {@code !lines} for its rows as bare text, or {@code
 * !run} to execute it in silence. {@code !run FILE} executes the statements of another file. With
 * {@code -Ddovetail.record=true}, scripts are rewritten with what they print.
 */
public final class PlanScripts {
  /** Opens the connection that {@code !use NAME} asks for. The script closes it. */
  @FunctionalInterface
  public interface Connector {
    Connection connect(String name) throws Exception;
  }

  /** Plans a query and prints the plan. */
  @FunctionalInterface
  public interface Explainer {
    String explain(String sql) throws Exception;
  }

  private final Connector connector;
  private final @Nullable Explainer explainer;

  private PlanScripts(Connector connector, @Nullable Explainer explainer) {
    this.connector = connector;
    this.explainer = explainer;
  }

  /** For scripts that begin with {@code !use}. Plans come from {@code EXPLAIN query}. */
  public static PlanScripts onConnections(Connector connector) {
    return new PlanScripts(connector, null);
  }

  /** For a planner without JDBC. Scripts hold only queries and {@code !explain}. */
  public static PlanScripts onPlanner(Explainer explainer) {
    Connector none =
        name -> {
          throw new IllegalStateException("These scripts have a planner, but no connection to use");
        };
    return new PlanScripts(none, explainer);
  }

  /** The same connections, with plans from elsewhere. */
  public PlanScripts withExplainer(Explainer plans) {
    return new PlanScripts(connector, plans);
  }

  /**
   * One test for each {@code .iq} file under a folder. Give the source folder, not its copy on the
   * class path: recording writes there.
   */
  public Stream<DynamicTest> testsIn(Path folder) throws IOException {
    List<Path> scripts;
    try (Stream<Path> files = Files.walk(folder)) {
      scripts = files.filter(file -> file.toString().endsWith(".iq")).sorted().toList();
    }
    if (scripts.isEmpty()) {
      throw new IllegalArgumentException("There is no .iq file under " + folder);
    }
    return scripts.stream()
        .map(
            script ->
                dynamicTest(
                    folder.relativize(script).toString(), script.toUri(), () -> check(script)));
  }

  /** Runs one script, and fails with a diff if it prints anything but itself. */
  public void check(Path script) throws IOException {
    StringWriter output = new StringWriter();
    ScriptCommands commands = new ScriptCommands(script, explainer);
    new Quidem(
            Quidem.configBuilder()
                .withReader(new StringReader(Files.readString(script)))
                .withWriter(output)
                .withConnectionFactory(
                    (name, reference) -> reference ? null : connector.connect(name))
                .withCommandHandler(commands)
                .build())
        .execute();
    commands.requireSuccess(output.toString());
    Optional<String> difference = GoldenFile.check(script, output.toString());
    if (difference.isPresent()) {
      throw new AssertionError(difference.get());
    }
  }
}
