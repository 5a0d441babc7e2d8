package dev.dovetail.plans;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.dovetail.planner.DovetailRules;
import dev.dovetail.planner.Planner;
import dev.dovetail.planner.PlannerContext;
import dev.dovetail.planner.distribute.NodeFactory;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalJoin;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.physical.Size;
import dev.dovetail.planner.sql.SqlTranslator;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.convert.ConverterRule;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.schema.SchemaPlus;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** The TPC-H plans come out the same from the rules, in Volcano, as from the direct passes. */
class VolcanoPlansTest {
  private static final Options OPTIONS = Options.DEFAULT.with("EXECUTORS", "20");

  /** Dovetail's joins and exchanges, made as a host's factory would. */
  private static final NodeFactory FACTORY =
      new NodeFactory() {
        @Override
        public Convention convention() {
          return PhysicalNode.CONVENTION;
        }

        @Override
        public RelNode exchange(
            RelNode input, PhysicalExchange.Kind kind, List<Integer> keys, Size size) {
          return PHYSICAL.exchange(input, kind, keys, size);
        }

        @Override
        public RelNode join(RelNode probe, RelNode build, PhysicalJoin.Spec spec) {
          return PHYSICAL.join(probe, build, spec);
        }
      };

  @TestFactory
  Stream<DynamicTest> rulesAgreeWithPasses() throws IOException {
    SchemaPlus schema =
        CalciteSchema.createRootSchema(false).plus().add("tpch", GoldenPlansTest.tpch());
    PlannerContext context = PlannerContext.of(OPTIONS).withNodeFactory(FACTORY);
    String script = Files.readString(GoldenPlansTest.SCRIPTS.resolve("tpch.iq"));
    List<MatchResult> queries =
        Pattern.compile("(?s)# (Q\\d+)\\n(.*?);").matcher(script).results().toList();
    assertThat(queries, hasSize(22));
    return queries.stream()
        .map(
            query ->
                DynamicTest.dynamicTest(
                    query.group(1),
                    () -> {
                      RelNode direct =
                          Planner.plan(
                                  SqlTranslator.translate(query.group(2), schema).rel(), context)
                              .root();
                      RelNode byRules =
                          volcano(SqlTranslator.translate(query.group(2), schema).rel(), context);
                      assertThat(joins(byRules), is(joins(direct)));
                    }));
  }

  private static RelNode volcano(RelNode logical, PlannerContext context) {
    RelOptPlanner planner = logical.getCluster().getPlanner();
    DovetailRules.all(context).forEach(planner::addRule);
    planner.addRule(
        ConverterRule.Config.INSTANCE
            .withConversion(
                RelNode.class,
                Carrier::canCarry,
                Convention.NONE,
                PhysicalNode.CONVENTION,
                "Carrier")
            .withRuleFactory(CarrierRule::new)
            .toRule());
    planner.setRoot(
        planner.changeTraits(logical, logical.getTraitSet().replace(PhysicalNode.CONVENTION)));
    return planner.findBestExp();
  }

  /** Each join with its reason and its exchanges, and each scan, in the order of the tree. */
  private static List<String> joins(RelNode node) {
    List<String> lines = new ArrayList<>();
    if (node instanceof PhysicalJoin join) {
      lines.add(join.kind() + " " + join.distribution() + " " + join.spec().decision().why());
      for (RelNode input : join.getInputs()) {
        lines.add(
            input instanceof PhysicalExchange moved ? moved.kind() + " " + moved.keys() : "stays");
      }
    } else if (node.getTable() != null) {
      lines.add(node.getTable().getQualifiedName().toString());
    }
    node.getInputs().forEach(input -> lines.addAll(joins(input)));
    return lines;
  }

  /** Stands for a host's node. */
  private static final class Carrier extends PhysicalNode {
    private final RelNode logical;

    Carrier(RelNode logical, List<RelNode> inputs) {
      super(
          logical.getCluster(), inputs, logical.getRowType(), new Size(OptionalDouble.empty(), 0));
      this.logical = logical;
    }

    static boolean canCarry(RelNode node) {
      return !(node instanceof Join)
          && !(node instanceof Filter filter && RexUtil.SubQueryFinder.containsSubQuery(filter));
    }

    @Override
    public RelOptTable getTable() {
      return logical.getTable();
    }

    @Override
    public PhysicalNode withInputs(List<RelNode> inputs) {
      return new Carrier(logical, inputs);
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
      return super.explainTerms(writer).item("logical", logical.getId());
    }
  }

  private static final class CarrierRule extends ConverterRule {
    CarrierRule(Config config) {
      super(config);
    }

    @Override
    public RelNode convert(RelNode node) {
      return new Carrier(node, convertList(node.getInputs(), PhysicalNode.CONVENTION));
    }
  }
}
