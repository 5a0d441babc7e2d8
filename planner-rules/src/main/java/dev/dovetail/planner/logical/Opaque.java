package dev.dovetail.planner.logical;

import com.google.common.collect.Sets;
import dev.dovetail.collect.Each;
import dev.dovetail.estimate.Kinds;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.RepeatUnion;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.schema.TransientTable;

/**
 * Lets the passes work below a node that they do not understand.
 *
 * <p>Such a node, as a correlated join or a recursive query, is left whole, with every descendant
 * that depends on it through a correlation variable or a transient table. The largest subtrees
 * below that stand on their own are its <em>independent inputs</em>, and are planned as usual.
 */
public final class Opaque {
  private Opaque() {}

  /** Whether the passes must leave this node as it is. */
  public static boolean is(RelNode node) {
    if (node instanceof Join join) {
      return !join.getVariablesSet().isEmpty()
          || switch (join.getJoinType()) {
            case INNER, LEFT, RIGHT, FULL, SEMI, ANTI -> false;
            default -> !MarkJoin.is(join);
          };
    }
    return !(node instanceof Project
        || node instanceof Filter
        || (node instanceof Aggregate aggregate && Kinds.isStandard(aggregate))
        || node instanceof Sort
        || node instanceof SetOp
        || node instanceof Values
        || node instanceof TableScan);
  }

  /** Whether a node is a join that Dovetail runs itself, though perhaps in no other order. */
  public static boolean isOwnJoin(RelNode node) {
    return node instanceof NearestJoin || (node instanceof Join && !is(node));
  }

  /** The independent inputs of an opaque node, from left to right. */
  public static List<RelNode> independentInputs(RelNode node) {
    List<RelNode> found = new ArrayList<>();
    for (RelNode input : node.getInputs()) {
      if (isIndependent(input)) {
        found.add(input);
      } else {
        found.addAll(independentInputs(input));
      }
    }
    return found;
  }

  /** Applies a pass to the inputs of any node: for an opaque one, to its independent inputs. */
  public static RelNode mapInputs(RelNode node, UnaryOperator<RelNode> pass) {
    if (node instanceof TableScan) {
      return node;
    }
    return is(node) && !isOwnJoin(node)
        ? mapIndependent(node, pass)
        : Nodes.withInputs(node, Each.map(node.getInputs(), pass));
  }

  private static RelNode mapIndependent(RelNode node, UnaryOperator<RelNode> pass) {
    List<RelNode> inputs = new ArrayList<>();
    for (RelNode input : node.getInputs()) {
      inputs.add(
          isIndependent(input)
              ? Nodes.convert(pass.apply(input), input.getRowType())
              : mapIndependent(input, pass));
    }
    return inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
  }

  /** Whether a subtree reads no outer row, and no round of an enclosing recursion. */
  public static boolean isIndependent(RelNode node) {
    return !usesOuterTransientTable(node, Set.of()) && RelOptUtil.getVariablesUsed(node).isEmpty();
  }

  private static boolean usesOuterTransientTable(RelNode node, Set<List<String>> own) {
    RelOptTable table = node.getTable();
    if (table != null
        && table.unwrap(TransientTable.class) != null
        && !own.contains(table.getQualifiedName())) {
      return true;
    }
    Set<List<String>> inScope =
        node instanceof RepeatUnion loop && loop.getTransientTable() != null
            ? Sets.union(own, Set.of(loop.getTransientTable().getQualifiedName()))
            : own;
    return Each.any(node.getInputs(), input -> usesOuterTransientTable(input, inScope));
  }
}
