package dev.dovetail.jdbc;

import dev.dovetail.jdbc.session.ConnectionSettings;
import dev.dovetail.jdbc.session.Session;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Properties;
import java.util.TimeZone;
import org.apache.calcite.avatica.AvaticaConnection;
import org.apache.calcite.avatica.AvaticaFactory;
import org.apache.calcite.avatica.AvaticaPreparedStatement;
import org.apache.calcite.avatica.AvaticaResultSet;
import org.apache.calcite.avatica.AvaticaResultSetMetaData;
import org.apache.calcite.avatica.AvaticaSpecificDatabaseMetaData;
import org.apache.calcite.avatica.AvaticaStatement;
import org.apache.calcite.avatica.DriverVersion;
import org.apache.calcite.avatica.Meta;
import org.apache.calcite.avatica.QueryState;
import org.apache.calcite.avatica.UnregisteredDriver;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.jdbc.CalciteFactory;
import org.apache.calcite.jdbc.CalciteJdbc41Factory;

/**
 * Puts one connection together.
 *
 * <p>Calcite's connection and statement classes cannot be extended, and Avatica's have no warnings
 * and no cancel that ends. So a stock Calcite connection, unseen by the application, loads the
 * model, holds the schemas and answers metadata calls, and Dovetail's own connection and statements
 * stand in front of it. Avatica gets those from its driver and its factory, and this is both.
 */
final class ConnectionFactory extends org.apache.calcite.jdbc.Driver implements AvaticaFactory {
  static final DriverVersion VERSION =
      new DriverVersion("Dovetail JDBC Driver", "0.1", "Dovetail", "0.1", false, 0, 1, 0, 1);

  private final CalciteFactory calciteFactory = new CalciteJdbc41Factory();
  private final AvaticaConnection calcite;
  private final Session session;

  private ConnectionFactory(String url, ConnectionSettings settings) throws SQLException {
    calcite =
        calciteFactory.newConnection(
            this,
            calciteFactory,
            url,
            settings.sql().properties(),
            SchemaTree.newRoot(),
            settings.sql().newTypeFactory());
    ModelDrivers.check(((CalciteConnection) calcite).config(), settings.sql().properties());
    handler.onConnectionInit(calcite);
    calcite.setAutoCommit(true);
    session = new Session((CalciteConnection) calcite, settings);
  }

  static AvaticaConnection connect(String url, ConnectionSettings settings) throws SQLException {
    ConnectionFactory factory = new ConnectionFactory(url, settings);
    return factory.newConnection(factory, factory, url, settings.sql().properties());
  }

  @Override
  protected DriverVersion createDriverVersion() {
    return VERSION;
  }

  /** Both connections share one, and with it the default schema and the other JDBC settings. */
  @Override
  public Meta createMeta(AvaticaConnection connection) {
    return connection instanceof DovetailConnection
        ? DovetailConnection.metaOf(calcite)
        : super.createMeta(connection);
  }

  @Override
  public int getJdbcMajorVersion() {
    return calciteFactory.getJdbcMajorVersion();
  }

  @Override
  public int getJdbcMinorVersion() {
    return calciteFactory.getJdbcMinorVersion();
  }

  @Override
  public AvaticaConnection newConnection(
      UnregisteredDriver driver, AvaticaFactory factory, String url, Properties info) {
    return new DovetailConnection(driver, factory, url, info, session);
  }

  @Override
  public AvaticaStatement newStatement(
      AvaticaConnection connection,
      Meta.StatementHandle handle,
      int type,
      int concurrency,
      int holdability) {
    return new DovetailStatement((DovetailConnection) connection, type, concurrency, holdability);
  }

  @Override
  public AvaticaPreparedStatement newPreparedStatement(
      AvaticaConnection connection,
      Meta.StatementHandle handle,
      Meta.Signature signature,
      int type,
      int concurrency,
      int holdability)
      throws SQLException {
    return (AvaticaPreparedStatement)
        connection.prepareStatement(signature.sql, type, concurrency, holdability);
  }

  /** Avatica asks for these only to show an array's elements as rows. */
  @Override
  public AvaticaResultSet newResultSet(
      AvaticaStatement statement,
      QueryState state,
      Meta.Signature signature,
      TimeZone timeZone,
      Meta.Frame firstFrame)
      throws SQLException {
    return new CheckedResultSet(
        statement,
        state,
        signature,
        newResultSetMetaData(statement, signature),
        timeZone,
        firstFrame);
  }

  @Override
  public ResultSetMetaData newResultSetMetaData(
      AvaticaStatement statement, Meta.Signature signature) {
    return new AvaticaResultSetMetaData(statement, null, signature);
  }

  @Override
  public AvaticaSpecificDatabaseMetaData newDatabaseMetaData(AvaticaConnection connection) {
    return new DovetailMetaData(
        connection,
        session,
        root ->
            calciteFactory.newDatabaseMetaData(
                calciteFactory.newConnection(
                    this,
                    calciteFactory,
                    Driver.PREFIX,
                    session.calcite().getProperties(),
                    root,
                    session.calcite().getTypeFactory())));
  }
}
