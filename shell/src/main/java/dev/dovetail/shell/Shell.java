package dev.dovetail.shell;

import dev.dovetail.exec.profile.QueryProfile;
import dev.dovetail.jdbc.Driver;
import dev.dovetail.jdbc.SessionAccess;
import dev.dovetail.planner.options.Options.Dialect;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Properties;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jline.reader.History;
import org.jline.reader.LineReader;
import org.jline.reader.impl.LineReaderImpl;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.utils.AttributedString;
import org.jspecify.annotations.Nullable;
import sqlline.BuiltInProperty;
import sqlline.CommandHandler;
import sqlline.DispatchCallback;
import sqlline.OpenSqlLine;
import sqlline.SqlLineOpts;

/** SqlLine, connected to Dovetail: it runs scripts and statements, and prints their results. */
final class Shell extends OpenSqlLine implements AutoCloseable {
  /** How a NULL is shown to people. */
  static final String NULL = "NULL";

  private static final Pattern EXPLAIN = Pattern.compile("(?is)EXPLAIN\\b.*");

  private static final Pattern SHOW_CREATE = Pattern.compile("(?is)SHOW\\s+CREATE\\b.*");
  private static final Pattern REPORT = Pattern.compile("(?is)(?:SUMMARY|(ADVISE))\\b.*");

  private static final String HELP =
      """
      A statement ends with a semicolon. Tab completes keywords, tables, columns and options.

        SHOW SCHEMAS;  SHOW TABLES;  USE s;  DESCRIBE t;  SHOW CREATE TABLE t;
        COMPUTE STATS t;  IMPORT STATS t FROM FILE 'f';  SHOW COLUMN STATS t;
        EXPLAIN [ANALYZE] query;     the plan, and why each join was chosen
        SUMMARY;  ADVISE [query];    what the last query did, and what to mend
        SET;  SET name=value;        list the options, or change one
        !profile FILE.html           draw the last query's run
        !run FILE                    run a script
        !help                        list all commands
        exit;                        leave, as Ctrl-D does""";

  final Variables variables = new Variables();
  @Nullable DataTables dataTables;

  private final PrintStream errors;
  private final boolean onTerminal;
  private @Nullable ProgressLine progress;
  private @Nullable LineReader editor;
  private String profiledSql = "";

  /** Where the running statement stands in its script, as a prefix for messages. */
  private String place = "";

  Shell(PrintStream output, PrintStream errors, boolean onTerminal) {
    this.errors = errors;
    this.onTerminal = onTerminal;
    setOutputStream(output);
    setErrorStream(errors);
    SqlLineOpts options = getOpts();
    options.set(BuiltInProperty.PROMPT, "dovetail> ");
    options.set(BuiltInProperty.NULL_VALUE, NULL);
    options.set(BuiltInProperty.ISOLATION, "TRANSACTION_NONE");
    options.set(BuiltInProperty.AUTO_PAIRING, false);

    options.set(BuiltInProperty.HEADER_INTERVAL, 0);
    options.set(BuiltInProperty.CSV_QUOTE_CHARACTER, '"');
    options.set(BuiltInProperty.MAX_WIDTH, Integer.MAX_VALUE);
    List<CommandHandler> commands = new ArrayList<>(getCommandHandlers());
    commands.removeIf(command -> command.getName().equals("run"));
    commands.add(new FileCommand(this, "run", "Run a script", this::runFile));
    commands.add(
        new FileCommand(
            this,
            "profile",
            "Draw the last query's run as an HTML page",
            (file, callback) -> writeProfile(file)));
    updateCommandHandlers(commands);
  }

  void open(Properties properties) throws SQLException {
    connect(new Driver(), "jdbc:dovetail:", properties);
    printWarnings(connection().getWarnings());
  }

  @Override
  protected String greeting() {
    return "Dovetail. End a statement with ;  Type help; for help, and exit; to leave.";
  }

  /** Reads statements from the terminal until the user leaves. */
  void interact() throws IOException {
    begin(new String[0], null, true);
  }

  @Override
  public LineReader getConsoleReader(@Nullable InputStream input, History history)
      throws IOException {
    LineReader reader = super.getConsoleReader(input, history);
    // SqlLine would cut results to the terminal's width.
    getOpts().set(BuiltInProperty.MAX_WIDTH, Integer.MAX_VALUE);
    LineEditing.repair((LineReaderImpl) reader, this::connection);
    editor = reader;
    refreshEditor();
    return reader;
  }

  private void refreshEditor() {
    if (editor != null) {
      LineEditing.setEscapes(editor, backslashEscapes());
      refreshCompletions();
    }
  }

  boolean backslashEscapes() {
    try {
      return session().filter(session -> session.options().dialect() == Dialect.IMPALA).isPresent();
    } catch (SQLException | IllegalArgumentException e) {
      // The connection was closed, which the statement will be told.
      return false;
    }
  }

  boolean runFile(Path file, DispatchCallback callback) throws IOException {
    try (BufferedReader reader = Files.newBufferedReader(file)) {
      return run(reader, file.toString(), callback);
    } catch (CharacterCodingException e) {
      throw new IOException(file + " is not UTF-8 text", e);
    }
  }

  @Override
  protected void runText(String text, DispatchCallback callback) {
    try {
      run(new BufferedReader(new StringReader(text)), null, callback);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Stops at the first failure, unless SqlLine's {@code force} is set. */
  boolean run(BufferedReader text, @Nullable String fileName, DispatchCallback callback)
      throws IOException {
    Script script = new Script(text, this::backslashEscapes);
    String outerPlace = place;
    boolean succeeded = true;
    try {
      while (!isExit() && (succeeded || getOpts().getForce())) {
        Optional<Script.Item> item = script.next();
        if (item.isEmpty()) {
          break;
        }
        place =
            fileName == null ? "" : " in the statement at " + fileName + ":" + item.get().line();
        succeeded &= run(item.get(), callback);
      }
    } finally {
      place = outerPlace;
    }
    if (succeeded) {
      callback.setToSuccess();
    } else {
      callback.setToFailure();
    }
    return succeeded;
  }

  private boolean run(Script.Item item, DispatchCallback callback) {
    try {
      String text = variables.substitute(item.text());
      if (dataTables != null) {
        dataTables.createFor(text);
      }
      if (item.isCommand()) {
        runCommand(text, callback);
        return !callback.isFailure();
      } else if (text.equalsIgnoreCase("exit") || text.equalsIgnoreCase("quit")) {
        setExit(true);
      } else if (text.equalsIgnoreCase("help")) {
        output(HELP);
      } else if (!variables.change(text)) {
        execute(text, callback);
      }
      return true;
    } catch (SQLException | RuntimeException e) {
      if (callback.isCanceled()) {
        info("Cancelled.");
      } else {
        handleException(e);
      }
      return false;
    }
  }

  private void execute(String sql, DispatchCallback callback) throws SQLException {
    Optional<SessionAccess> session = session();
    Optional<QueryProfile> before = session.flatMap(SessionAccess::lastProfile);
    try (Statement statement = newStatement();
        ProgressLine line =
            showProgress(() -> QueryStatus.of(session.flatMap(SessionAccess::progress)))) {
      callback.trackSqlQuery(statement);
      boolean isTable = getOpts().getOutputFormat().equals("table");
      Matcher report = REPORT.matcher(sql);
      String outcome;
      if (!start(statement, sql)) {
        long count = statement.getLargeUpdateCount();
        outcome = count > 0 ? rows(count) + " affected" : "OK";
        refreshEditor();
      } else if (EXPLAIN.matcher(sql).matches()) {
        outcome = "Explained";
        printPlan(statement);
      } else if (isTable && SHOW_CREATE.matcher(sql).matches()) {
        outcome = "OK";
        printPlan(statement);
      } else if (isTable && onTerminal && session.isPresent() && report.matches()) {
        outcome = rows(printFitted(statement.getResultSet(), report.group(1) != null));
      } else {
        outcome = rows(printRows(statement.getResultSet(), callback));
      }
      printWarnings(statement.getWarnings());
      boolean timed = getOpts().getShowElapsedTime();
      info(timed ? String.format(Locale.ROOT, "%s (%.3f s)", outcome, line.seconds()) : outcome);
    } finally {
      if (!session.flatMap(SessionAccess::lastProfile).equals(before)) {
        profiledSql = sql;
      }
    }
  }

  /** A name that is not found may be a slip for a pending table's, or stand in a view. */
  private boolean start(Statement statement, String sql) throws SQLException {
    try {
      return statement.execute(sql);
    } catch (SQLException e) {
      if (describe(e).contains("Object '") && dataTables != null && dataTables.createRest()) {
        return statement.execute(sql);
      }
      throw e;
    }
  }

  @Override
  protected int printRows(ResultSet rows, DispatchCallback callback) throws SQLException {
    OptionalInt count = new DataFormats(rows, getOpts(), this::output).print();
    return count.isPresent()
        ? count.getAsInt()
        : printForPeople(PlainValues.of(rows, getOpts()), callback);
  }

  /** Empty after {@code !connect} to some other database. */
  Optional<SessionAccess> session() throws SQLException {
    return connection().isWrapperFor(SessionAccess.class)
        ? Optional.of(connection().unwrap(SessionAccess.class))
        : Optional.empty();
  }

  private boolean writeProfile(Path file) throws IOException, SQLException {
    Optional<QueryProfile> profile = session().flatMap(SessionAccess::lastProfile);
    if (profile.isEmpty()) {
      return error("Error: there is no profile yet. Run a query first");
    } else if (!file.toString().matches("(?i).*\\.html?")) {
      // A slip such as "!profile query.sql" must not overwrite the script.
      return error("Error: the name of a profile must end in .html");
    }
    Files.writeString(
        file, ProfilePage.of(profiledSql, profile.get(), session().orElseThrow().lastAdvice()));
    info("Wrote " + file.toAbsolutePath());
    return true;
  }

  private int printFitted(ResultSet result, boolean isAdvice) throws SQLException {
    List<String> header = new ArrayList<>();
    for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
      header.add(result.getMetaData().getColumnLabel(i));
    }
    List<List<String>> rows = new ArrayList<>();
    while (result.next()) {
      List<String> row = new ArrayList<>();
      for (String label : header) {
        row.add(result.getString(label));
      }
      rows.add(row);
    }
    int width = terminalWidth();
    (isAdvice ? FittedText.findings(rows, width) : FittedText.table(header, rows, width))
        .forEach(this::output);
    return rows.size();
  }

  private int terminalWidth() {
    if (editor != null) {
      return editor.getTerminal().getWidth();
    }
    try (Terminal terminal = TerminalBuilder.builder().dumb(true).build()) {
      return terminal.getWidth();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Prints bare lines, fit to paste or to pipe into another program. */
  private void printPlan(Statement statement) throws SQLException {
    ResultSet plan = statement.getResultSet();
    while (plan.next()) {
      String line = plan.getString(1);
      output(line);
      if (line.startsWith("WARNING: ")) {
        statement.clearWarnings();
      }
    }
  }

  private void printWarnings(@Nullable SQLWarning first) {
    SQLWarning warning = getOpts().getShowWarnings() ? first : null;
    for (; warning != null; warning = warning.getNextWarning()) {
      error("Warning" + place + ": " + warning.getMessage());
    }
  }

  private static String rows(long count) {
    return count == 1 ? "1 row" : String.format(Locale.ROOT, "%,d rows", count);
  }

  /** Shows a line until it is closed, or anything else is printed. */
  ProgressLine showProgress(Supplier<String> status) {
    progress = new ProgressLine(errors, onTerminal, status);
    return progress;
  }

  @Override
  public void output(String message, boolean newline, PrintStream stream) {
    hideProgress();
    super.output(message, newline, stream);
    checkWritten(stream);
  }

  @Override
  public void output(AttributedString message, boolean newline, PrintStream stream) {
    hideProgress();
    super.output(message, newline, stream);
    checkWritten(stream);
  }

  /** A PrintStream swallows its errors, so a query would go on when its reader has left. */
  private void checkWritten(PrintStream stream) {
    if (isOutput(stream) && stream.checkError()) {
      setExit(true);
      throw new IllegalStateException("Stopped, since the output is closed or its disk is full.");
    }
  }

  private void hideProgress() {
    if (progress != null) {
      progress.close();
    }
  }

  @Override
  public void handleException(Throwable failure) {
    error("Error" + place + ": " + describe(failure));
    if (getOpts().getVerbose()) {
      failure.printStackTrace(errors);
    }
  }

  static String describe(Throwable failure) {
    if (failure instanceof NoSuchFileException missing) {
      return missing.getFile() + ": no such file or folder";
    } else if (failure instanceof AccessDeniedException denied) {
      return denied.getFile() + ": permission denied";
    }
    Throwable cause = failure.getCause();
    String message = failure.getMessage();
    if (cause != null && (message == null || message.equals(cause.toString()))) {
      return describe(cause);
    }
    return message == null ? failure.toString() : message.strip();
  }

  @Override
  public void close() {
    disconnect();
  }
}
