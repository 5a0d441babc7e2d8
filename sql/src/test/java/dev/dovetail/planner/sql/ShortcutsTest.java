package dev.dovetail.planner.sql;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.volcano.VolcanoPlanner;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelHomogeneousShuttle;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.validate.SemanticTable;
import org.apache.calcite.sql2rel.StandardConvertletTable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A host's validator and converter take no shortcuts, and so show what the result must be. */
class ShortcutsTest {
  private static final SqlSettings SETTINGS = SqlSettings.DEFAULT;

  static Stream<String> valid() {
    return """
        SELECT * FROM a WHERE k BETWEEN 1 AND 2.5 AND s NOT LIKE 'x%' AND n IN (1, 2) OR NOT d IS NULL
        SELECT k + n, d * (1 - d) / 3, -1, 'x', TRUE, k, k, 12345678901234567890 FROM a ORDER BY n DESC
        SELECT A.k, N, A.S FROM A WHERE A.n > 1 GROUP BY k, a.n, s ORDER BY A.k, n
        SELECT DATE '2020-01-31' + INTERVAL '1' MONTH, DATE '2020-01-31' - INTERVAL -'90' DAY FROM a
        SELECT DATE '2020-01-31' + INTERVAL '2' YEAR, DATE '2020-01-31' + INTERVAL '1' HOUR FROM a
        SELECT b.n + 1, c.n FROM a LEFT JOIN b ON a.k = b.k AND b.n + 1 > 2 RIGHT JOIN c ON c.n = a.n
        SELECT k, b.n FROM a FULL JOIN b USING (k) WHERE b.n > 0
        SELECT c.n FROM a LEFT SEMI JOIN b ON a.k = b.k, c WHERE c.d > a.d
        SELECT * FROM a, b
        SELECT * FROM (SELECT k AS x FROM a) LEFT JOIN b ON x = n ORDER BY x
        SELECT COUNT(*) FROM a
        SELECT COUNT(n), COUNT(k), COUNT(DISTINCT n), SUM(n), SUM(n) AS again, MIN(s), AVG(d) FROM a
        SELECT s, SUM(d * 2) / COUNT(*) AS r, k + 1 FROM a GROUP BY k + 1, s, s ORDER BY r DESC, s
        SELECT x, SUM(y) AS x FROM (SELECT k AS x, n AS y FROM a) GROUP BY x
        SELECT 1, SUM(2) FROM (VALUES (1), (2))
        SELECT 1 FROM a GROUP BY k
        SELECT DISTINCT k * 2 AS twice, MAX(n) FROM a GROUP BY twice ORDER BY twice
        SELECT CASE WHEN k > 1 THEN SUM(n) ELSE 0.5 END FROM a GROUP BY 1 + k, k
        SELECT k, SUM(n) FROM a GROUP BY 1 HAVING SUM(n) > 1 AND k < 5 ORDER BY MAX(d)
        SELECT n + 1, SUM(n), SUM(SUM(n)) OVER (PARTITION BY n) FROM a WHERE n > 0 GROUP BY ROLLUP (n)
        SELECT SUM(n) FILTER (WHERE k > 1), SUM(n) + 1 FROM a GROUP BY s
        SELECT k FROM a WHERE EXISTS (SELECT * FROM b WHERE b.n = a.n + 1)
        SELECT k FROM a x WHERE n > (SELECT AVG(n) FROM b WHERE k = x.k)
        SELECT n FROM a GROUP BY n HAVING EXISTS (SELECT * FROM b WHERE b.k = SUM(a.k) AND b.n = a.n)
        SELECT a.k FROM a LEFT JOIN c ON TRUE WHERE a.k IN (SELECT k FROM b WHERE n * c.n > 1)
        SELECT k, SUM(n) FROM a GROUP BY k UNION SELECT d, s FROM b ORDER BY 1
        SELECT k AS pi FROM a ORDER BY pi
        SELECT k, n FROM a WHERE n > 1 AND TRUE AND k IN (1, n) AND n > 1 ORDER BY n LIMIT 3 OFFSET 1
        SELECT k FROM a WHERE n > 1 AND k = NULL
        SELECT k FROM a WHERE n > 1 AND NOT (k IN (SELECT k FROM b) OR s IS NULL)
        SELECT k, n AS K FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.k IN (a.k, 2))
        SELECT 1, 'x' FROM (SELECT COUNT(*) FROM a)
        SELECT k FROM a WHERE n MEMBER OF MULTISET[1, k]
        SELECT RANK() OVER (ORDER BY SUM(CASE WHEN n IN (1, 2) THEN 1 END)) FROM a GROUP BY k
        SELECT EXTRACT(YEAR FROM t), SUM(EXTRACT(DAY FROM t)) FROM a LEFT JOIN (VALUES DATE '2020-01-31') v (t) ON k = 1 GROUP BY t
        SELECT * FROM summary WHERE k = 1
        SELECT SUM(total) FROM summary WHERE k = 1
        """
        .lines();
  }

  @ParameterizedTest
  @MethodSource("valid")
  void thePlanIsTheSame(String sql) {
    assertEquals(describe(asHost(sql)), describe(SqlTranslator.translate(sql, schema()).rel()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT n FROM A GROUP BY k                                  | 'A.n' is not being grouped
          SELECT k + 1, n + SUM(n) FROM a GROUP BY k                  | 'a.n' is not being grouped
          SELECT * FROM a GROUP BY k                                  | is not being grouped
          SELECT k FROM a WHERE SUM(n) > 1                            | illegal in WHERE
          SELECT SUM(n) AS total FROM a GROUP BY total                | illegal in GROUP BY
          SELECT SUM(MAX(n)) FROM a                                   | cannot be nested
          SELECT k FROM a WHERE k + 1                                 | must be a condition
          SELECT 1 FROM a, A                                          | Duplicate relation name
          SELECT k AS x, n AS x FROM a ORDER BY x                     | ambiguous
          SELECT DISTINCT k FROM a ORDER BY n                         | not in the select clause
          SELECT k + 123456789012345678901234567890123456789 FROM a   | out of range
          SELECT DATE '2020-01-01' + INTERVAL '100' DAY(2) FROM a     | exceeds precision
          SELECT "EXTRACT"(k) FROM a                                  | number of arguments
          SELECT total FROM summary WHERE k = 1                       | Rolled up column
          SELECT k FROM summary WHERE k = 1 ORDER BY total            | Rolled up column
          SELECT 1 FROM summary WHERE k IN (SELECT k FROM a WHERE n = total) | Rolled up column
          SELECT COUNT(*) FROM summary                                | did not contain filters
          """)
  void theErrorIsTheSame(String sql, String cause) {
    String expected = assertThrows(RuntimeException.class, () -> asHost(sql)).getMessage();
    assertThat(expected, containsString(cause));
    assertEquals(
        expected,
        assertThrows(RuntimeException.class, () -> SqlTranslator.translate(sql, schema()))
            .getMessage());
  }

  private static RelNode asHost(String sql) {
    JavaTypeFactory types = SETTINGS.newTypeFactory();
    CalciteCatalogReader catalog =
        new CalciteCatalogReader(CalciteSchema.from(schema()), List.of(), types, SETTINGS.config());
    DovetailParser parser = DovetailParser.of(sql, SETTINGS.parserConfig());
    return new DovetailConverter(
            (rowType, view, schemaPath, viewPath) -> {
              throw new AssertionError(view);
            },
            new DovetailValidator(SETTINGS.operators(), catalog, types, SETTINGS.validatorConfig()),
            catalog,
            RelOptCluster.create(new VolcanoPlanner(), new RexBuilder(types)),
            StandardConvertletTable.INSTANCE,
            DovetailConverter.DEFAULT_CONFIG.withAddJsonTypeOperatorEnabled(false))
        .convertQuery(parser.parse(parser::parseSqlStmtEof), true, true)
        .project();
  }

  /** The plan, with the names and types of each node's columns, and the type of each call. */
  private static String describe(RelNode rel) {
    StringBuilder text = new StringBuilder(RelOptUtil.toString(rel));
    rel.accept(
        new RelHomogeneousShuttle() {
          @Override
          public RelNode visit(RelNode node) {
            text.append(node.getRowType().getFullTypeString()).append('\n');
            node.accept(
                new RexShuttle() {
                  @Override
                  public RexNode visitCall(RexCall call) {
                    text.append(call.getType().getFullTypeString()).append('\n');
                    return super.visitCall(call);
                  }
                });
            return super.visit(node);
          }
        });
    return text.toString();
  }

  private static SchemaPlus schema() {
    SchemaPlus root = TestTables.schema();
    root.add("summary", new Summary());
    return root;
  }

  /** A table that needs a filter on {@code k}, and whose {@code total} may only be aggregated. */
  private static final class Summary extends AbstractTable implements SemanticTable {
    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return types.builder().add("k", SqlTypeName.INTEGER).add("total", SqlTypeName.BIGINT).build();
    }

    @Override
    public boolean isRolledUp(String column) {
      return column.equals("total");
    }

    @Override
    public boolean mustFilter(int column) {
      return column == 0;
    }
  }
}
