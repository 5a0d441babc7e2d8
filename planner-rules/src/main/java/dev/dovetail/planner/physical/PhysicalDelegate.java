package dev.dovetail.planner.physical;

import com.google.common.base.CaseFormat;
import java.util.List;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;

/**
 * Work that has no node of its own, such as a window or a query that a database runs. It happens on
 * the first executor, unless its input is hashed by its partition keys. The planner knows only its
 * outline; an executor's subclass says how it runs.
 */
public class PhysicalDelegate extends PhysicalNode {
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

    /** Names a logical node by its class, as in {@code CALCITE [TABLE FUNCTION SCAN]}. */
    public static Outline of(RelNode logical) {
      String name = logical.getRelTypeName().replaceFirst("^Logical", "");
      String words = CaseFormat.UPPER_CAMEL.to(CaseFormat.UPPER_UNDERSCORE, name).replace('_', ' ');
      return new Outline(
          "CALCITE [" + words + "]", List.of(), logical.getRowType().getFieldNames(), List.of());
    }
  }

  public PhysicalDelegate(
      RelOptCluster cluster,
      List<? extends RelNode> inputs,
      RelDataType rowType,
      Outline outline,
      Size size) {
    super(cluster, inputs, rowType, size);
    this.outline = outline;
  }

  public final Outline outline() {
    return outline;
  }

  /**
   * The columns of the first input whose rows are handled apart for each value, so that leaving out
   * one value changes no row of another.
   */
  public List<Integer> partitionKeys() {
    return List.of();
  }

  /** The scans of the tables that this node reads itself, not through an input. */
  public List<TableScan> scans() {
    return List.of();
  }

  @Override
  public PhysicalDelegate withInputs(List<RelNode> newInputs) {
    return new PhysicalDelegate(getCluster(), newInputs, getRowType(), outline, size());
  }

  @Override
  public RelWriter explainTerms(RelWriter writer) {
    return super.explainTerms(writer)
        .item("operator", outline.label())
        .itemIf("columns", outline.columns(), !outline.columns().isEmpty())
        .itemIf("details", outline.details(), !outline.details().isEmpty());
  }
}
