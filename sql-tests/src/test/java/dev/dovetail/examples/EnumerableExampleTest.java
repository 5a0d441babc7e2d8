package dev.dovetail.examples;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.dovetail.exec.DovetailToEnumerableConverter;
import dev.dovetail.planner.PlannerContext;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableInterpretable;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.adapter.java.ReflectiveSchema;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.linq4j.QueryProvider;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.runtime.Bindable;
import org.apache.calcite.schema.SchemaPlus;
import org.apache.calcite.tools.FrameworkConfig;
import org.apache.calcite.tools.Frameworks;
import org.apache.calcite.tools.Planner;
import org.apache.calcite.tools.Program;
import org.apache.calcite.tools.RelBuilder;
import org.junit.jupiter.api.Test;

/** A program that uses {@link Frameworks} and {@link RelBuilder}, with Dovetail's joins. */
class EnumerableExampleTest {
  /** A schema of Java objects. */
  public static final class Company {
    public final Employee[] emps = {
      new Employee(10, "Ada"),
      new Employee(10, "Bo"),
      new Employee(20, "Cy"),
      new Employee(99, "Di")
    };
    public final Department[] depts = {new Department(10, "Sales"), new Department(20, "Legal")};
  }

  /** A row of {@code emps}. */
  public static final class Employee {
    public final int deptno;
    public final String name;

    Employee(int deptno, String name) {
      this.deptno = deptno;
      this.name = name;
    }
  }

  /** A row of {@code depts}. */
  public static final class Department {
    public final int deptno;
    public final String title;

    Department(int deptno, String title) {
      this.deptno = deptno;
      this.title = title;
    }
  }

  private final SchemaPlus root = Frameworks.createRootSchema(false);
  private final Program dovetail = DovetailToEnumerableConverter.program(PlannerContext.DEFAULT);
  private final FrameworkConfig config =
      Frameworks.newConfigBuilder()
          .defaultSchema(root.add("company", new ReflectiveSchema(new Company())))
          .programs(dovetail)
          .build();

  @Test
  void runsAPlanFromRelBuilder() {
    RelBuilder builder = RelBuilder.create(config);
    RelNode logical =
        builder
            .scan("emps")
            .scan("depts")
            .join(JoinRelType.INNER, "deptno")
            .aggregate(builder.groupKey("title"), builder.countStar("staff"))
            .sort(0)
            .build();
    RelNode plan =
        dovetail.run(
            logical.getCluster().getPlanner(),
            logical,
            logical.getTraitSet(),
            List.of(),
            List.of());
    assertThat(RelOptUtil.toString(plan), containsString("BroadcastHashJoin"));
    assertThat(run(plan), is(List.of("[Legal, 1]", "[Sales, 2]")));
  }

  @Test
  void runsAPlanFromCalcitesOwnParser() throws Exception {
    Planner planner = Frameworks.getPlanner(config);
    String sql =
        """
        SELECT "name", "deptno" FROM "emps" e
        WHERE NOT EXISTS (SELECT 1 FROM "depts" d WHERE d."deptno" = e."deptno")
        """;
    RelNode logical = planner.rel(planner.validate(planner.parse(sql))).project();
    assertThat(run(planner.transform(0, logical.getTraitSet(), logical)), is(List.of("[Di, 99]")));
  }

  private List<String> run(RelNode plan) {
    Map<String, Object> parameters = new HashMap<>();
    Bindable<?> bindable =
        EnumerableInterpretable.toBindable(
            parameters, null, (EnumerableRel) plan, EnumerableRel.Prefer.ARRAY);
    DataContext data =
        new DataContext() {
          @Override
          public SchemaPlus getRootSchema() {
            return root;
          }

          @Override
          public JavaTypeFactory getTypeFactory() {
            return (JavaTypeFactory) plan.getCluster().getTypeFactory();
          }

          @Override
          public QueryProvider getQueryProvider() {
            return Linq4j.DEFAULT_PROVIDER;
          }

          @Override
          public Object get(String name) {
            return parameters.get(name);
          }
        };
    return bindable.bind(data).select(row -> Arrays.toString((Object[]) row)).toList();
  }
}
