package dev.dovetail.jdbc.session;

import dev.dovetail.collect.Each;
import dev.dovetail.exec.Executor;
import dev.dovetail.exec.QueryRun;
import dev.dovetail.exec.cancel.Caller;
import dev.dovetail.exec.cancel.RunContext;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.database.Transaction;
import dev.dovetail.exec.expr.KernelExecutor;
import dev.dovetail.exec.expr.KernelSampleEvaluator;
import dev.dovetail.jdbc.catalog.Catalog;
import dev.dovetail.planner.GenericPlan;
import dev.dovetail.planner.PlannedQuery;
import dev.dovetail.planner.Planner;
import dev.dovetail.planner.PlannerContext;
import dev.dovetail.planner.options.Option;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.pin.PinnedSql;
import dev.dovetail.planner.sql.LogicalQuery;
import dev.dovetail.planner.sql.SqlSettings;
import dev.dovetail.planner.sql.SqlTranslator;
import dev.dovetail.planner.sql.SqlTrees;
import dev.dovetail.stats.StatisticsSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContext.Variable;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.jdbc.CalcitePrepare;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.validate.SqlNameMatchers;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.jspecify.annotations.Nullable;

/**
 * One statement from its start until its last row: it translates, plans and runs queries under the
 * options of that moment, and collects their warnings. Any thread may cancel or close it.
 */
public final class Execution implements AutoCloseable {
  private final Session session;
  private final Options options;
  private final @Nullable List<SqlNode> parameters;
  private final StopSignal stop;
  private final Caller caller;
  private final Set<String> warnings;
  private final Queue<QueryRun> runs;
  private boolean plansOnly;
  private volatile CalcitePrepare.@Nullable Context snapshot;

  Execution(Session session, @Nullable List<SqlNode> parameters, StopSignal stop) {
    this.session = session;
    this.options = session.options();
    this.parameters = parameters;
    this.stop = stop;
    caller = new Caller(stop::check, options.threads());
    warnings = new CopyOnWriteArraySet<>();
    runs = new ConcurrentLinkedQueue<>();
  }

  private Execution(Execution whole, Options options) {
    this.options = options;
    session = whole.session;
    parameters = whole.parameters;
    stop = whole.stop;
    caller = whole.caller;
    warnings = whole.warnings;
    runs = whole.runs;
  }

  /** This statement, for reading SQL that another engine wrote. It ends with this one. */
  public Execution inDialect(Options.Dialect dialect) {
    return new Execution(this, options.with(Option.SQL_DIALECT.name(), dialect.name()));
  }

  /** Does the statement's work, on an up-to-date catalog. */
  public <T> T call(Supplier<T> work) {
    catalog().refresh();
    // Adapters and view macros look for this on their thread.
    CalcitePrepare.Context context = session.calcite().createPrepareContext();
    CalcitePrepare.Dummy.push(context);
    snapshot = context;
    try {
      return caller.call(work);
    } catch (RuntimeException e) {
      throw explain(e);
    } finally {
      snapshot = null;
      CalcitePrepare.Dummy.pop(context);
    }
  }

  /** Says that the statement may change the schemas, and so must look at them anew each time. */
  public void mayChangeSchemas() {
    snapshot = null;
  }

  private CalcitePrepare.Context prepareContext() {
    CalcitePrepare.Context known = snapshot;
    return known == null ? session.calcite().createPrepareContext() : known;
  }

  public Session session() {
    return session;
  }

  public Options options() {
    return options;
  }

  /** The value of each {@code ?}. */
  public List<SqlNode> parameters() {
    return parameters == null ? List.of() : parameters;
  }

  public Catalog catalog() {
    return session.catalog();
  }

  public JavaTypeFactory typeFactory() {
    return session.calcite().getTypeFactory();
  }

  /** The full name of the default schema, which is empty for the root. */
  public List<String> defaultSchema() {
    return currentSchema().path(null);
  }

  private CalciteSchema currentSchema() {
    CalcitePrepare.Context context = prepareContext();
    List<String> path = context.getDefaultSchemaPath();
    CalciteSchema schema =
        path.isEmpty()
            ? null
            : SqlValidatorUtil.getSchema(
                context.getRootSchema(),
                path,
                SqlNameMatchers.withCaseSensitive(
                    session.settings().sql().config().caseSensitive()));
    return schema == null ? context.getRootSchema() : schema;
  }

  /** The connection's settings, in the session's dialect. */
  public SqlSettings sqlSettings() {
    return session.settings().sql().withDialect(options.dialect());
  }

  /**
   * Says that the statement is only planned, so that it may call functions which nobody defined.
   */
  public void planOnly() {
    plansOnly = true;
  }

  /** Plans may outlive their execution, so work on them is stopped by whichever the thread runs. */
  private static void checkThread() {
    StopCheck.current().run();
  }

  /** A translator that sees the schemas as this statement does. */
  public SqlTranslator newTranslator() {
    SqlTranslator translator =
        new SqlTranslator(
            currentSchema().plus(), typeFactory(), sqlSettings(), Execution::checkThread);
    if (plansOnly) {
      translator.allowUnknownFunctions();
      translator.keepWrittenCalls();
    }
    translator.cluster().getPlanner().setExecutor(KernelExecutor.INSTANCE);
    return translator;
  }

  /** Validates and converts a statement, with the values of its parameters if it is being run. */
  public LogicalQuery translate(SqlNode statement, List<String> parserWarnings) {
    SqlNode bound =
        parameters == null || parameters.isEmpty()
            ? statement
            : SqlTrees.bind(statement, parameters);
    LogicalQuery query = newTranslator().translate(bound, parserWarnings);
    if (parameters != null && query.parameterTypes().getFieldCount() > 0) {
      throw new IllegalArgumentException("A statement with parameters (?) must be prepared.");
    }
    warnings.addAll(query.warnings());
    return query;
  }

  private PlannerContext plannerContext(RelNode logical, StatisticsSource statistics) {
    return PlannerContext.of(options)
        .withStatistics(statistics)
        .withEvaluator(new KernelSampleEvaluator(logical.getCluster().getRexBuilder()))
        .withCancelCheck(Execution::checkThread);
  }

  /** The statistics that this statement plans with. */
  private StatisticsSource statistics() {
    return session.statistics(options, this::dataContext);
  }

  /**
   * Plans a query that is only to be run. Estimates decide nothing but joins, and may cost a
   * sample.
   */
  public PlannedQuery planToRun(RelNode logical) {
    return plan(logical, plannerContext(logical, statisticsToRun(logical)));
  }

  /** As {@link #planToRun}, for a query with parameters that now have these values. */
  public Optional<GenericPlan> planGeneric(RelNode logical, Map<Integer, RexLiteral> values) {
    return GenericPlan.of(logical, values, plannerContext(logical, statisticsToRun(logical)));
  }

  private StatisticsSource statisticsToRun(RelNode logical) {
    return mayJoin(logical) ? statistics() : catalog();
  }

  private static boolean mayJoin(RelNode rel) {
    return rel.getInputs().size() > 1
        || Each.any(rel.getInputs(), Execution::mayJoin)
        || (rel instanceof Filter filter && RexUtil.SubQueryFinder.containsSubQuery(filter))
        || (rel instanceof Project project && RexUtil.SubQueryFinder.containsSubQuery(project));
  }

  /** Plans a query. The plan has all of the statement's warnings so far. */
  public PlannedQuery plan(RelNode logical) {
    return plan(logical, plannerContext(logical, statistics()));
  }

  /** Plans a query with the join orders that lost, which advice compares. */
  public PlannedQuery planForAdvice(RelNode logical) {
    return plan(
        logical,
        plannerContext(logical, statistics())
            .withOptions(options.with("EXPLAIN_LEVEL", "VERBOSE")));
  }

  private PlannedQuery plan(RelNode logical, PlannerContext context) {
    PlannedQuery plan = Planner.plan(logical, context).withWarnings(warnings());
    warnings.addAll(plan.warnings());
    return plan;
  }

  /** Plans a query, and writes it as SQL that pins the plan. */
  public PinnedSql pin(LogicalQuery query) {
    PinnedSql pinned =
        PinnedSql.of(
            query, plannerContext(query.rel(), statistics()), sqlSettings(), this::newTranslator);
    warnings.addAll(pinned.warnings());
    return new PinnedSql(pinned.statements(), warnings());
  }

  /** Starts a run, which ends with this execution at the latest. */
  public QueryRun start(PlannedQuery plan) {
    QueryRun run =
        Executor.start(
            plan.root(),
            dataContext(),
            options,
            session.settings().scratchDir(),
            session.backend());
    runs.add(run);
    session.started(run, new LastRun(plan, run.profile(), options));
    stop.onStop(run::cancel);
    return run;
  }

  /** What tables and functions may ask of the statement, as under {@code jdbc:calcite:}. */
  public DataContext dataContext() {
    DataContext stock = prepareContext().getDataContext();
    Map<String, @Nullable Object> variables = new HashMap<>();
    variables.put(Variable.CANCEL_FLAG.camelName, stop.flag());
    variables.put(Caller.VARIABLE, caller);
    variables.put(Transaction.VARIABLE, session.changes().transaction());
    // It is an instant, and those of files and databases are in UTC.
    variables.put(
        Variable.CURRENT_TIMESTAMP.camelName, stock.get(Variable.UTC_TIMESTAMP.camelName));
    if (stop.timeoutSeconds() > 0) {
      variables.put(Variable.TIMEOUT.camelName, TimeUnit.SECONDS.toMillis(stop.timeoutSeconds()));
    }
    return new RunContext(stock, variables);
  }

  public void warn(String message) {
    warnings.add(message);
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  public void cancel() {
    stop.cancel();
  }

  /** Throws if the statement was cancelled or has run out of time. */
  public void checkStopped() {
    stop.check();
  }

  /** The exception to report for a failure: stopping makes sources fail in all manner of ways. */
  public RuntimeException explain(RuntimeException failure) {
    stop.check();
    return failure;
  }

  @Override
  public void close() {
    stop.close();
    closeRuns();
    session.endStatement();
  }

  private void closeRuns() {
    for (QueryRun run = runs.poll(); run != null; run = runs.poll()) {
      session.ended(run);
      try {
        run.close();
      } catch (RuntimeException e) {
        closeRuns();
        throw e;
      }
    }
  }
}
