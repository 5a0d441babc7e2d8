package dev.dovetail.planner.foreign;

import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.physical.Size;
import java.util.List;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.rel.BiRel;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.core.TableModify;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlExplainLevel;

/**
 * Runs a plan in Calcite's Enumerable convention, a row at a time, on the first executor. The plan
 * reads this node's inputs through {@link RowStep.Input} leaves, so it knows no executor.
 */
public sealed class CalciteOperator extends PhysicalNode permits SourceScan {
  private final EnumerableRel plan;
  private final Outline outline;

  /**
   * What EXPLAIN shows of an operator.
   *
   * @param label the node's line, such as {@code WINDOW} or {@code SCAN JDBC [db.orders o]}
   * @param details further lines, such as the SQL sent to a database
   * @param columnNames a name for each output column
   * @param columns for each leading output column, its value as an expression over the first input;
   *     these say more than their names
   */
  public record Outline(
      String label, List<String> details, List<String> columnNames, List<RexNode> columns) {
    public Outline {
      details = List.copyOf(details);
      columnNames = List.copyOf(columnNames);
      columns = List.copyOf(columns);
    }
  }

  CalciteOperator(
      EnumerableRel plan,
      List<? extends RelNode> inputs,
      RelDataType rowType,
      Outline outline,
      Size size) {
    super(plan.getCluster(), inputs, rowType, size);
    this.plan = plan;
    this.outline = outline;
  }

  public final EnumerableRel plan() {
    return plan;
  }

  public final Outline outline() {
    return outline;
  }

  /** Whether the inputs must be complete before the plan starts, and may be read many times. */
  public final boolean rereadsInputs() {
    return rereads(plan);
  }

  private static boolean rereads(RelNode node) {
    return node instanceof BiRel
        || node instanceof TableModify
        || (node instanceof DelegatedRel delegated && delegated.step() instanceof RowStep.Recursion)
        || node.getInputs().stream().anyMatch(CalciteOperator::rereads);
  }

  @Override
  public CalciteOperator withInputs(List<RelNode> newInputs) {
    return new CalciteOperator(plan, newInputs, getRowType(), outline, size());
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer)
        .item("operator", outline.label())
        .itemIf("columns", outline.columns(), !outline.columns().isEmpty())
        .itemIf("details", outline.details(), !outline.details().isEmpty())
        .itemIf("plan", plan.getId(), writer.getDetailLevel() == SqlExplainLevel.DIGEST_ATTRIBUTES);
  }
}
