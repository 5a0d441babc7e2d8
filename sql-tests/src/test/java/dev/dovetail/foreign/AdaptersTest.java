package dev.dovetail.foreign;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.startsWith;
import static org.hamcrest.Matchers.stringContainsInOrder;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.dovetail.Rows;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.Date;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableConvention;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.adapter.enumerable.JavaRowFormat;
import org.apache.calcite.adapter.enumerable.PhysTypeImpl;
import org.apache.calcite.adapter.java.AbstractQueryableTable;
import org.apache.calcite.adapter.java.ReflectiveSchema;
import org.apache.calcite.jdbc.CalciteConnection;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.linq4j.QueryProvider;
import org.apache.calcite.linq4j.Queryable;
import org.apache.calcite.linq4j.tree.Blocks;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.RelOptRuleCall;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.prepare.Prepare;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.core.TableModify;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalTableModify;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.schema.FilterableTable;
import org.apache.calcite.schema.ModifiableTable;
import org.apache.calcite.schema.ProjectableFilterableTable;
import org.apache.calcite.schema.ScannableTable;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.schema.Table;
import org.apache.calcite.schema.TranslatableTable;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.Util;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each way in which a Calcite adapter can offer a table, joined to one of our own. */
public class AdaptersTest {
  private static final List<Object[]> PAIRS =
      List.of(new Object[] {1, "one"}, new Object[] {2, "two"}, new Object[] {3, null});

  private final List<String> requests = new CopyOnWriteArrayList<>();
  @AutoClose private Connection connection;
  private SchemaPlus root;

  @BeforeEach
  void connect() throws SQLException {
    connection = DriverManager.getConnection("jdbc:dovetail:");
    root = connection.unwrap(CalciteConnection.class).getRootSchema();
    Rows.execute(connection, "CREATE TABLE own AS SELECT * FROM (VALUES (2), (3), (4)) t (id)");
  }

  private void checkPairs(Table table) throws SQLException {
    root.add("pairs", table);
    assertThat(
        Rows.sorted(connection, "SELECT word FROM pairs JOIN own USING (id) WHERE pairs.id < 3"),
        contains("two"));
    assertThat(Rows.of(connection, "SELECT COUNT(*) FROM pairs"), contains("3"));
    assertThat(Rows.sorted(connection, "SELECT word FROM pairs"), contains("null", "one", "two"));
    Rows.execute(connection, "COMPUTE STATS pairs");
    assertThat(
        Rows.of(connection, "SHOW COLUMN STATS pairs"), hasItem(startsWith("word|VARCHAR|2|1")));
  }

  @Test
  void scannable() throws SQLException {
    checkPairs(new Scannable());
  }

  @Test
  void filterableIsOfferedFiltersAndMayDeclineThem() throws SQLException {
    /** Takes no filter. */
    class Filterable extends Pairs implements FilterableTable {
      @Override
      public Enumerable<Object[]> scan(DataContext context, List<RexNode> filters) {
        requests.add(filters.toString());
        return Linq4j.asEnumerable(PAIRS);
      }
    }
    checkPairs(new Filterable());
    assertThat(requests, hasItem(containsString("<($0, 3)")));
  }

  @Test
  void projectableIsAskedForColumns() throws SQLException {
    /** Returns only the columns asked for. */
    class Projectable extends Pairs implements ProjectableFilterableTable {
      @Override
      public Enumerable<Object[]> scan(DataContext context, List<RexNode> filters, int[] columns) {
        requests.add(Arrays.toString(columns));
        return Linq4j.asEnumerable(PAIRS)
            .select(
                row ->
                    columns == null ? row : IntStream.of(columns).mapToObj(i -> row[i]).toArray());
      }
    }
    checkPairs(new Projectable());
    assertThat(requests, hasItem("[1]"));
  }

  @Test
  void translatableAppliesItsOwnRules() throws SQLException {
    /** Can be read only through its own scan. */
    class Translatable extends Pairs implements TranslatableTable {
      @Override
      public RelNode toRel(RelOptTable.ToRelContext context, RelOptTable table) {
        return new PairsScan(context.getCluster(), table, List.of(0, 1));
      }
    }
    checkPairs(new Translatable());
    assertThat(
        Rows.plan(connection, "SELECT word FROM pairs"),
        stringContainsInOrder("SCAN ADAPTER [pairs]", "PairsScan", "columns=[[1]]"));
  }

  @Test
  void reflectiveFieldsBecomeSqlValues() throws SQLException {
    root.add("hr", new ReflectiveSchema(new Company()));
    assertThat(
        Rows.sorted(
            connection,
            "SELECT name, hired, EXTRACT(YEAR FROM hired), pay * 2, grade FROM hr.staff JOIN own USING (id) WHERE hired > DATE '2020-01-01'"),
        contains("Bo|2024-02-29|2024|4.5|b"));
    assertThat(
        Rows.sorted(connection, "SELECT id, LAG(hired) OVER (ORDER BY hired) FROM hr.staff"),
        contains("1|null", "2|2019-05-06"));
    assertThat(
        Rows.sorted(
            connection,
            "SELECT hired, n FROM hr.staff, UNNEST(ARRAY[id, CAST(EXTRACT(DAY FROM hired) AS INT)]) u (n) WHERE id = 1"),
        contains("2019-05-06|1", "2019-05-06|6"));
    assertThat(
        Rows.sorted(
            connection,
            "SELECT a.id FROM hr.staff a ASOF JOIN hr.staff b MATCH_CONDITION b.hired < a.hired ON a.team = b.team"),
        contains("2"));
    Rows.execute(connection, "COMPUTE STATS hr.staff");
    assertThat(Rows.plan(connection, "SELECT * FROM hr.staff"), containsString("cardinality=2"));
  }

  @Test
  void functionsOfAModel() throws SQLException {
    String model =
        "inline:{version: '1.0', defaultSchema: 's', schemas: [{name: 's', functions: ["
            + "{name: 'product', className: '%s'}, {name: 'numbered', className: '%s', methodName: 'pairs'}]}]}";
    Properties properties = new Properties();
    properties.setProperty(
        "model", model.formatted(Product.class.getName(), AdaptersTest.class.getName()));
    try (Connection modelled = DriverManager.getConnection("jdbc:dovetail:", properties)) {
      assertThat(
          Rows.of(modelled, "SELECT product(id + 1), COUNT(DISTINCT word) FROM TABLE(numbered())"),
          contains("24|2"));
      assertThat(
          Rows.sorted(modelled, "SELECT product(id) OVER (ORDER BY id) FROM TABLE(numbered())"),
          contains("1", "2", "6"));
    }
  }

  @Test
  void insertsIntoAModifiableTable() throws SQLException {
    List<Object[]> rows = new ArrayList<>(PAIRS);
    root.add("pairs", new Modifiable(rows));
    Rows.execute(
        connection, "INSERT INTO pairs SELECT id + 10, word FROM pairs JOIN own USING (id)");
    assertThat(
        Rows.sorted(connection, "SELECT * FROM pairs WHERE id > 9"), contains("12|two", "13|null"));
    SQLException refusal =
        assertThrows(SQLException.class, () -> Rows.execute(connection, "UPDATE pairs SET id = 1"));
    assertThat(refusal.getMessage(), containsString("UPDATE"));
  }

  /** A table function. */
  public static ScannableTable pairs() {
    return new Scannable();
  }

  /** An aggregate function. */
  public static final class Product {
    public static long init() {
      return 1;
    }

    public static long add(long product, int value) {
      return product * value;
    }

    public static long result(long product) {
      return product;
    }
  }

  /** A schema of Java objects. */
  public static final class Company {
    public final Person[] staff = {
      new Person(1, "Ann", "2019-05-06", "1.5"), new Person(2, "Bo", "2024-02-29", "2.25")
    };
  }

  /** A row that is a Java object. */
  public static final class Person {
    public final int id;
    public final int team = 1;
    public final String name;
    public final Date hired;
    public final BigDecimal pay;
    public final char grade;

    Person(int id, String name, String hired, String pay) {
      this.id = id;
      this.name = name;
      this.hired = Date.valueOf(hired);
      this.pay = new BigDecimal(pay);
      this.grade = Character.toLowerCase(name.charAt(0));
    }
  }

  private static RelDataType pairType(RelDataTypeFactory types) {
    return types
        .builder()
        .add("id", SqlTypeName.INTEGER)
        .add("word", SqlTypeName.VARCHAR)
        .nullable(true)
        .build();
  }

  private static class Pairs extends AbstractTable {
    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return pairType(types);
    }
  }

  private static final class Scannable extends Pairs implements ScannableTable {
    @Override
    public Enumerable<Object[]> scan(DataContext context) {
      return Linq4j.asEnumerable(PAIRS);
    }
  }

  private static final class Modifiable extends AbstractQueryableTable implements ModifiableTable {
    private final List<Object[]> rows;

    Modifiable(List<Object[]> rows) {
      super(Object[].class);
      this.rows = rows;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return pairType(types);
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T> Queryable<T> asQueryable(QueryProvider provider, SchemaPlus schema, String name) {
      return (Queryable<T>) Linq4j.asEnumerable(rows).asQueryable();
    }

    @Override
    public Collection<Object[]> getModifiableCollection() {
      return rows;
    }

    @Override
    public TableModify toModificationRel(
        RelOptCluster cluster,
        RelOptTable table,
        Prepare.CatalogReader catalog,
        RelNode input,
        TableModify.Operation operation,
        List<String> columns,
        List<RexNode> values,
        boolean flattened) {
      return LogicalTableModify.create(
          table, catalog, input, operation, columns, values, flattened);
    }
  }

  /** An adapter's own scan, with a rule that pushes a choice of columns into it. */
  private static final class PairsScan extends TableScan implements EnumerableRel {
    private final List<Integer> columns;

    PairsScan(RelOptCluster cluster, RelOptTable table, List<Integer> columns) {
      super(cluster, cluster.traitSetOf(EnumerableConvention.INSTANCE), List.of(), table);
      this.columns = columns;
      this.rowType =
          cluster
              .getTypeFactory()
              .createStructType(Util.select(table.getRowType().getFieldList(), columns));
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
      return super.explainTerms(writer).item("columns", columns);
    }

    @Override
    @SuppressWarnings("deprecation")
    public void register(RelOptPlanner planner) {
      planner.addRule(
          new RelOptRule(
              RelOptRule.operand(
                  LogicalProject.class, RelOptRule.operand(PairsScan.class, RelOptRule.none())),
              "PairsColumns") {
            @Override
            public void onMatch(RelOptRuleCall call) {
              LogicalProject project = call.rel(0);
              PairsScan scan = call.rel(1);
              List<Integer> chosen =
                  project.getProjects().stream()
                      .map(ref -> scan.columns.get(((RexInputRef) ref).getIndex()))
                      .toList();
              call.transformTo(new PairsScan(scan.getCluster(), scan.table, chosen));
            }
          });
    }

    @Override
    public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
      Enumerable<?> rows =
          Linq4j.asEnumerable(PAIRS)
              .select(
                  row ->
                      columns.size() == 1
                          ? row[columns.get(0)]
                          : Util.select(Arrays.asList(row), columns).toArray());
      return implementor.result(
          PhysTypeImpl.of(implementor.getTypeFactory(), getRowType(), JavaRowFormat.ARRAY),
          Blocks.toBlock(implementor.stash(rows, Enumerable.class)));
    }
  }
}
