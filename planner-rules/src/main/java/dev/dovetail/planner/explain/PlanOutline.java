package dev.dovetail.planner.explain;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalFilter;
import dev.dovetail.planner.physical.PhysicalNode;
import dev.dovetail.planner.physical.PhysicalProject;
import dev.dovetail.planner.physical.RuntimeFilterTarget;
import dev.dovetail.planner.physical.Size;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;

/**
 * A node as EXPLAIN shows it, with those below. Projections and filters are not shown as nodes:
 * each belongs to the node beneath it.
 *
 * @param id counts from 0: scans, then operators, then exchanges, each from the bottom up
 * @param label such as {@code HASH JOIN [INNER JOIN, BROADCAST]}
 * @param details its lines, but for its size
 * @param node the operator
 * @param output the last of the projections and filters above it, or the operator itself
 * @param inputs for a join, the probe side and then the build side
 */
public record PlanOutline(
    int id,
    String label,
    List<String> details,
    PhysicalNode node,
    PhysicalNode output,
    List<PlanOutline> inputs) {

  /** Outlines a plan, with the details that a level calls for. */
  public static PlanOutline of(PhysicalNode root, Options.ExplainLevel level) {
    List<PhysicalNode> shown = new ArrayList<>();
    collect(root, shown);
    shown.sort(Comparator.comparingInt(PlanOutline::rank));
    IdentityHashMap<PhysicalNode, Integer> ids = new IdentityHashMap<>();
    shown.forEach(node -> ids.put(node, ids.size()));
    return outline(
        root, node -> requireNonNull(ids.get(node)), new NodeText(new ColumnNames(shown)), level);
  }

  private static void collect(PhysicalNode node, List<PhysicalNode> shown) {
    for (int i = 0; i < node.getInputs().size(); i++) {
      collect(node.input(i), shown);
    }
    if (isShown(node)) {
      shown.add(node);
    }
  }

  private static boolean isShown(PhysicalNode node) {
    return !(node instanceof PhysicalProject || node instanceof PhysicalFilter);
  }

  private static int rank(PhysicalNode node) {
    return node instanceof RuntimeFilterTarget ? 0 : node instanceof PhysicalExchange ? 2 : 1;
  }

  private static PlanOutline outline(
      PhysicalNode output,
      Function<PhysicalNode, Integer> ids,
      NodeText text,
      Options.ExplainLevel level) {
    List<PhysicalFilter> filters = new ArrayList<>();
    PhysicalNode node = output;
    for (; !isShown(node); node = node.input(0)) {
      if (node instanceof PhysicalFilter filter) {
        filters.add(0, filter);
      }
    }
    List<PlanOutline> inputs = new ArrayList<>();
    for (int i = 0; i < node.getInputs().size(); i++) {
      inputs.add(outline(node.input(i), ids, text, level));
    }
    List<String> details =
        level == Options.ExplainLevel.MINIMAL
            ? List.of()
            : text.details(node, filters, level != Options.ExplainLevel.STANDARD);
    return new PlanOutline(
        ids.apply(node), text.label(node), details, node, output, List.copyOf(inputs));
  }

  /** The name of a runtime filter, such as {@code RF002}. */
  public static String filterName(int id) {
    return "RF" + Strings.padStart(Integer.toString(id), 3, '0');
  }

  /** The id and the label, such as {@code 04:EXCHANGE [BROADCAST]}. */
  public String title() {
    return number(id) + ":" + label;
  }

  static String number(int id) {
    return Strings.padStart(Integer.toString(id), 2, '0');
  }

  /** The estimate of what leaves the node, after its filters. */
  public Size size() {
    return output.size();
  }

  /** This node and all below it, in the order in which EXPLAIN prints them. */
  public List<PlanOutline> flatten() {
    List<PlanOutline> all = Lists.newArrayList(this);
    Lists.reverse(inputs).forEach(input -> all.addAll(input.flatten()));
    return all;
  }
}
