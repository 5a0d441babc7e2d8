package sqlline;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Properties;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A connection through a given driver. SqlLine's own would first load all drivers, generate a proxy
 * of the metadata and list the keywords. Only the editor and a few commands need those.
 */
final class DirectConnection extends DatabaseConnection {
  private final SqlLine sqlLine;
  private final Driver driver;
  private final Properties properties;
  private @Nullable Dialect dialect;

  DirectConnection(SqlLine sqlLine, Driver driver, String url, Properties properties) {
    super(sqlLine, null, url, null, null, properties);
    this.sqlLine = sqlLine;
    this.driver = driver;
    this.properties = properties;
  }

  @Override
  public Connection getConnection() throws SQLException {
    if (connection == null) {
      connection = driver.connect(getUrl(), properties);
      meta = connection.getMetaData();
      connection.setAutoCommit(sqlLine.getOpts().getAutoCommit());
      connection.setReadOnly(sqlLine.getOpts().getReadOnly());
    }
    return connection;
  }

  @Override
  @Nullable Dialect getDialect() {
    if (dialect == null && meta != null) {
      try {
        dialect =
            DialectImpl.create(
                Set.copyOf(Arrays.asList(meta.getSQLKeywords().split(","))),
                meta.getIdentifierQuoteString(),
                meta.getDatabaseProductName(),
                meta.storesLowerCaseIdentifiers(),
                meta.storesUpperCaseIdentifiers(),
                meta.getExtraNameCharacters());
      } catch (SQLException e) {
        throw new WrappedSqlException(e);
      }
    }
    return dialect;
  }
}
