package dev.dovetail.jdbc;

import dev.dovetail.jdbc.command.Commands;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.avatica.AvaticaStatement;
import org.jspecify.annotations.Nullable;

/** A statement that has warnings, and can be used again after a cancel. */
final class DovetailStatement extends AvaticaStatement {
  private final StatementRunner runner;
  private final List<String> batch = new ArrayList<>();

  DovetailStatement(DovetailConnection connection, int type, int concurrency, int holdability) {
    super(connection, null, type, concurrency, holdability);
    runner = new StatementRunner(this, connection);
  }

  @Override
  protected void executeInternal(String sql) throws SQLException {
    updateCount = -1;
    StatementRunner.Outcome outcome =
        runner.run(sql, execution -> Commands.parse(sql, execution), List.of());
    openResultSet = outcome.resultSet();
    updateCount = outcome.updateCount();
  }

  @Override
  public void addBatch(String sql) throws SQLException {
    checkOpen();
    batch.add(sql);
  }

  @Override
  public void clearBatch() throws SQLException {
    checkOpen();
    batch.clear();
  }

  @Override
  protected long[] executeBatchInternal() throws SQLException {
    long[] counts = new long[batch.size()];
    for (int i = 0; i < counts.length; i++) {
      try {
        counts[i] = StatementRunner.batchCount(executeLargeUpdate(batch.get(i)));
      } catch (SQLException e) {
        throw StatementRunner.batchFailure(e, counts, i);
      }
    }
    return counts;
  }

  @Override
  @SuppressWarnings("UnsynchronizedOverridesSynchronized")
  public void cancel() throws SQLException {
    runner.cancel();
  }

  @Override
  protected void close_() {
    runner.close(super::close_);
  }

  @Override
  public @Nullable SQLWarning getWarnings() throws SQLException {
    return runner.warnings();
  }

  @Override
  public void clearWarnings() throws SQLException {
    runner.clearWarnings();
  }
}
