package dev.dovetail.planner.sql;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlNameMatchers;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * The schemas as one statement sees them. Calcite asks of each name, a column's too, whether it is
 * a schema's function or type. The answer is nearly always no, so the schemas' names are listed
 * once.
 */
final class StatementCatalog extends CalciteCatalogReader {
  /** By the part of a name that comes before the function's own. */
  private final Map<List<String>, Set<String>> functionNames = new HashMap<>();

  private @Nullable Set<String> rootTypeNames;

  /** Only in a tree without a cache does Calcite find what a schema does not list. */
  static CalciteCatalogReader of(
      CalciteSchema root,
      List<String> defaultSchema,
      RelDataTypeFactory typeFactory,
      SqlSettings settings) {
    return root.plus().isCacheEnabled()
        ? new StatementCatalog(root, defaultSchema, typeFactory, settings)
        : new CalciteCatalogReader(root, defaultSchema, typeFactory, settings.config());
  }

  private StatementCatalog(
      CalciteSchema root,
      List<String> defaultSchema,
      RelDataTypeFactory typeFactory,
      SqlSettings settings) {
    super(
        root,
        SqlNameMatchers.withCaseSensitive(settings.parserConfig().caseSensitive()),
        defaultSchema.isEmpty() ? List.of(List.of()) : List.of(defaultSchema, List.of()),
        typeFactory,
        settings.config());
  }

  @Override
  public void lookupOperatorOverloads(
      SqlIdentifier name,
      @Nullable SqlFunctionCategory category,
      SqlSyntax syntax,
      List<SqlOperator> found,
      SqlNameMatcher matcher) {
    if (syntax == SqlSyntax.FUNCTION
        && functionsIn(Util.skipLast(name.names)).contains(Util.last(name.names))) {
      super.lookupOperatorOverloads(name, category, syntax, found, matcher);
    }
  }

  private Set<String> functionsIn(List<String> qualifier) {
    Set<String> names = functionNames.get(qualifier);
    if (names == null) {
      names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
      for (List<String> path : getSchemaPaths()) {
        CalciteSchema schema = schema(path, qualifier);
        if (schema != null) {
          List<CalciteSchema> searched = new ArrayList<>(List.of(schema));
          for (List<String> other : schema.getPath()) {
            CalciteSchema onPath = qualifier.isEmpty() ? schema(other, qualifier) : null;
            if (onPath != null && onPath != schema) {
              searched.add(onPath);
            }
          }
          for (CalciteSchema each : searched) {
            names.addAll(each.getFunctionNames());
          }
        }
      }
      functionNames.put(qualifier, names);
    }
    return names;
  }

  private @Nullable CalciteSchema schema(List<String> path, List<String> qualifier) {
    return SqlValidatorUtil.getSchema(
        getRootSchema(),
        path.isEmpty() ? qualifier : Iterables.concat(path, qualifier),
        nameMatcher());
  }

  @Override
  public @Nullable RelDataType getNamedType(SqlIdentifier name) {
    if (rootTypeNames == null) {
      rootTypeNames = getRootSchema().getTypeNames();
    }
    return name.isSimple() && rootTypeNames.isEmpty() ? null : super.getNamedType(name);
  }
}
