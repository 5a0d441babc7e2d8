package dev.dovetail.planner.sql;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import dev.dovetail.planner.hint.Hints;
import dev.dovetail.planner.logical.CancelCheck;
import dev.dovetail.planner.options.Options.Dialect;
import dev.dovetail.stats.CalciteVersion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.plan.Contexts;
import org.apache.calcite.plan.ConventionTraitDef;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.prepare.Prepare;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.ViewTable;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.util.ChainedSqlOperatorTable;
import org.apache.calcite.sql2rel.SqlRexConvertlet;
import org.apache.calcite.sql2rel.StandardConvertletTable;
import org.jspecify.annotations.Nullable;

/**
 * Turns SQL text into a logical plan.
 *
 * <pre>{@code
 * LogicalQuery query = SqlTranslator.translate("SELECT * FROM a JOIN [SHUFFLE] b USING (k)", schema);
 * }</pre>
 *
 * <p>Each plan gets a cluster of its own, whose planner has the convention trait and no rules. An
 * instance serves one statement, on one thread.
 */
public final class SqlTranslator {
  /** A view that refers to itself is found by this. */
  private static final int MAX_VIEW_DEPTH = 64;

  private final SqlSettings settings;
  private final JavaTypeFactory typeFactory;
  private final CalciteCatalogReader catalog;
  private final HintBinder hints;
  private final Runnable cancelCheck;
  private final RelOptCluster cluster;
  private final WrittenCalls writtenCalls;
  private final Expansions expansions = new Expansions();
  private final Map<List<?>, RelDataType> viewTypes = new HashMap<>();
  private int viewDepth;
  private boolean sawMeasure;
  private boolean allowsUnknownFunctions;

  /**
   * Makes a translator that looks for names in a schema, and then in its root.
   *
   * @param cancelCheck is run now and then, and stops the work by throwing
   */
  public SqlTranslator(
      SchemaPlus schema, JavaTypeFactory typeFactory, SqlSettings settings, Runnable cancelCheck) {
    CalciteVersion.requireNewest("SQL front end");
    this.settings = settings;
    this.typeFactory = typeFactory;
    this.cancelCheck = cancelCheck;
    CalciteSchema calciteSchema = CalciteSchema.from(schema);
    catalog =
        StatementCatalog.of(calciteSchema.root(), calciteSchema.path(null), typeFactory, settings);
    hints = new HintBinder(Hints.TABLE, catalog.nameMatcher());
    writtenCalls =
        new WrittenCalls(
            FunctionTable.of(
                DialectConformance.dialectOf(settings.validatorConfig().conformance())));
    VolcanoPlanner planner =
        new VolcanoPlanner(
            Contexts.of(new CancelCheck(cancelCheck), settings.config(), writtenCalls));
    planner.addRelTraitDef(ConventionTraitDef.INSTANCE);
    cluster = RelOptCluster.create(planner, new RexBuilder(typeFactory));
  }

  /** Parses, validates and converts a statement with the default settings. */
  public static LogicalQuery translate(String sql, SchemaPlus schema) {
    CalciteVersion.requireNewest("SQL front end");
    SqlSettings settings = SqlSettings.DEFAULT;
    return new SqlTranslator(schema, settings.newTypeFactory(), settings, () -> {}).translate(sql);
  }

  /** Parses, validates and converts a query, INSERT, UPDATE, DELETE or MERGE. */
  public LogicalQuery translate(String sql) {
    DovetailParser parser = DovetailParser.of(sql, settings.parserConfig(), cancelCheck);
    return translate(parser.parse(parser::parseSqlStmtEof), parser.hintWarnings());
  }

  /** Validates and converts a parsed statement, which is changed on the way. */
  public LogicalQuery translate(SqlNode statement, List<String> parserWarnings) {
    hints.warn(parserWarnings);
    writtenCalls.read(statement);
    try {
      DovetailValidator validator = validator(catalog, settings, false);
      SqlNode validated = validate(statement, validator);
      RelRoot root = convert(validated, validator);
      if (sawMeasure) {
        root = root.withRel(MeasureColumns.expand(root.rel));
      }
      boolean isQuery = !validated.isA(SqlKind.DML);
      RelDataType rowType = isQuery ? root.validatedRowType : root.rel.getRowType();
      return new LogicalQuery(
          isQuery ? root.project() : root.rel,
          rowType,
          validator.getParameterRowType(validated),
          isQuery
              ? new ArrayList<>(validator.getFieldOrigins(validated))
              : Collections.nCopies(rowType.getFieldCount(), null),
          hints.warnings());
    } catch (StackOverflowError e) {
      throw new SqlTextException("The statement is nested too deeply to be planned.", e);
    } catch (RuntimeException e) {
      // Calcite wraps what a conversion throws, once for each call around it.
      throw Throwables.getRootCause(e) instanceof SqlTextException fault ? fault : e;
    }
  }

  private SqlNode validate(SqlNode statement, DovetailValidator validator) {
    try {
      return validator.validate(statement);
    } catch (CalciteContextException e) {
      throw NearestNames.suggest(e, statement, validator, catalog);
    }
  }

  /** From now on a function that nobody defined gives a warning, and a plan that cannot run. */
  public void allowUnknownFunctions() {
    allowsUnknownFunctions = true;
  }

  /** From now on calls of the dialect's functions are remembered, for writing the plan as SQL. */
  public void keepWrittenCalls() {
    writtenCalls.start();
  }

  /** The type that a column definition or a cast names. */
  public RelDataType typeOf(SqlDataTypeSpec type, boolean nullable) {
    return typeFactory.createTypeWithNullability(
        type.deriveType(validator(catalog, settings, false)), nullable);
  }

  public CalciteCatalogReader catalog() {
    return catalog;
  }

  public RelOptCluster cluster() {
    return cluster;
  }

  private DovetailValidator validator(CalciteCatalogReader reader, SqlSettings in, boolean inView) {
    return new DovetailValidator(
        new ChainedSqlOperatorTable(ImmutableList.of(in.operators(), reader)),
        reader,
        typeFactory,
        in.validatorConfig().withEmbeddedQuery(inView),
        this::viewType,
        allowsUnknownFunctions ? warning -> hints.warn(List.of(warning)) : null,
        cancelCheck);
  }

  private RelRoot convert(SqlNode validated, DovetailValidator validator) {
    sawMeasure |= validator.sawMeasure();
    return new DovetailConverter(
            (rowType, sql, schemaPath, viewPath) ->
                expansions.expand(
                    List.of(sql, schemaPath),
                    () -> inView(sql, schemaPath, viewPath, this::convert)),
            validator,
            (Prepare.CatalogReader) validator.getCatalogReader(),
            cluster,
            this::convertlet,
            DovetailConverter.DEFAULT_CONFIG.withAddJsonTypeOperatorEnabled(validator.sawJson()),
            hints,
            expansions,
            cancelCheck)
        .convertQuery(validated, false, true);
  }

  /** Calcite has no code for CURRENT_SCHEMA. It is the statement's schema, in a view too. */
  private @Nullable SqlRexConvertlet convertlet(SqlCall call) {
    if (call.getOperator() != SqlStdOperatorTable.CURRENT_SCHEMA) {
      return StandardConvertletTable.INSTANCE.get(call);
    }
    String name = String.join(".", catalog.getSchemaPaths().get(0));
    return (context, same) ->
        context
            .getRexBuilder()
            .makeLiteral(
                name,
                context.getRexBuilder().deriveReturnType(same.getOperator(), List.of()),
                true);
  }

  private RelDataType viewType(ViewTable view) {
    List<?> key = Arrays.asList(view.getViewSql(), view.getSchemaPath(), view.getViewPath());
    RelDataType type = viewTypes.get(key);
    if (type == null) {
      type =
          inView(
              view.getViewSql(),
              view.getSchemaPath(),
              view.getViewPath(),
              (query, validator) -> validator.getValidatedNodeType(query));
      viewTypes.put(key, type);
    }
    return type;
  }

  /** Validates a view's query, and goes on with it. */
  private <T> T inView(
      String sql,
      List<String> schemaPath,
      @Nullable List<String> viewPath,
      BiFunction<SqlNode, DovetailValidator, T> next) {
    cancelCheck.run();
    if (++viewDepth > MAX_VIEW_DEPTH) {
      throw new IllegalArgumentException(
          "A view refers to itself, or views nest more than " + MAX_VIEW_DEPTH + " deep: " + sql);
    }
    RelOptTable table =
        viewPath == null ? null : catalog.withSchemaPath(List.of()).getTable(viewPath);
    SqlView own = table == null ? null : table.unwrap(SqlView.class);
    SqlSettings written = settings.withDialect(own == null ? Dialect.CALCITE : own.dialect);
    DovetailParser parser =
        DovetailParser.of(
            sql,
            own == null
                ? SqlParser.config().withParserFactory(DovetailParser.FACTORY)
                : written.parserConfig(),
            cancelCheck);
    DovetailValidator validator = validator(catalog.withSchemaPath(schemaPath), written, true);
    SqlNode query;
    try {
      SqlNode parsed = parser.parse(parser::parseSqlStmtEof);
      writtenCalls.read(parsed);
      query = validator.validate(parsed);
    } catch (CalciteContextException e) {
      String name = viewPath == null ? "" : " " + String.join(".", viewPath);
      throw new SqlTextException("The view" + name + " is no longer valid. " + e.getMessage(), e);
    }
    hints.warn(parser.hintWarnings());
    T result = next.apply(query, validator);
    viewDepth--;
    return result;
  }
}
