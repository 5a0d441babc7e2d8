package sqlline;

import static java.util.Objects.requireNonNull;

import java.io.PrintStream;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * SqlLine with the running of SQL left to a subclass. SqlLine's own way takes a backslash for an
 * escape, and skips a statement with unbalanced brackets as if it had succeeded.
 */
public abstract class OpenSqlLine extends SqlLine {
  /** Runs the statements and commands of a text, up to the first that fails. */
  protected abstract void runText(String text, DispatchCallback callback);

  @Override
  final void dispatch(@Nullable String line, DispatchCallback callback) {
    if (line == null) {
      super.dispatch(line, callback);
    } else {
      runText(isHelpRequest(line.strip()) ? "help" : line, callback);
    }
  }

  /** The first line of an interactive session. */
  protected abstract String greeting();

  @Override
  final String getApplicationTitle() {
    return greeting();
  }

  /** Runs a line that starts with an exclamation mark. */
  protected final void runCommand(String line, DispatchCallback callback) {
    super.dispatch(line, callback);
  }

  protected final void connect(Driver driver, String url, Properties properties)
      throws SQLException {
    DatabaseConnection connection = new DirectConnection(this, driver, url, properties);
    getDatabaseConnections().setConnection(connection);
    connection.getConnection();
  }

  protected final void disconnect() {
    getDatabaseConnections().forEach(DatabaseConnection::close);
  }

  /** Whether a stream is the one that results go to. */
  protected final boolean isOutput(PrintStream stream) {
    return stream == getOutputStream();
  }

  public final Connection connection() {
    return getConnection();
  }

  /** A statement with SqlLine's timeout and row limit. */
  public final Statement newStatement() throws SQLException {
    return createStatement();
  }

  /** Prints rows in the chosen output format, and returns their number. */
  protected abstract int printRows(ResultSet rows, DispatchCallback callback) throws SQLException;

  @Override
  final int print(ResultSet rows, DispatchCallback callback) throws SQLException {
    return printRows(rows, callback);
  }

  /** Prints rows in one of SqlLine's own formats. */
  protected final int printForPeople(ResultSet rows, DispatchCallback callback)
      throws SQLException {
    try {
      return super.print(rows, callback);
    } catch (WrappedSqlException e) {
      throw (SQLException) requireNonNull(e.getCause());
    }
  }

  /** Makes Tab offer the tables that there are now. */
  protected final void refreshCompletions() {
    getDatabaseConnection().setCompletions(false);
  }
}
