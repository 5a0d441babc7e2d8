package dev.dovetail.planner.subquery;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Nodes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;

/**
 * Ties each correlation variable to the node and the columns that it stands for, where Calcite has
 * not. Up to 1.40 its field trimmer drops the variables of a projection, and its converter declares
 * none on a join. For HAVING it declares all but one on the projection above, and may number their
 * columns as before the grouping.
 *
 * <p>A variable's type is the row of its FROM clause, before any trimming. So it belongs to the
 * node around its subquery whose row has the columns that it reads. Where that could be either of
 * two nodes, or either of two columns, or the column is gone, the plan is refused.
 */
public final class LostVariables {
  private LostVariables() {}

  public static RelNode declare(RelNode plan) {
    return declare(plan, Set.of());
  }

  /** {@code outer} has the variables of enclosing queries. */
  private static RelNode declare(RelNode original, Set<CorrelationId> outer) {
    Set<CorrelationId> forInputs =
        original.getInputs().size() > 1 ? Sets.union(outer, original.getVariablesSet()) : outer;
    List<RelNode> inputs = Each.map(original.getInputs(), input -> declare(input, forInputs));
    RelNode node =
        inputs.equals(original.getInputs())
            ? original
            : original.copy(original.getTraitSet(), inputs);
    if (Each.none(Nodes.expressions(node), ExpressionBuilder::hasSubquery)) {
      return node;
    }
    Set<CorrelationId> used = new TreeSet<>();
    subqueries(node).forEach(subquery -> used.addAll(RelOptUtil.getVariablesUsed(subquery)));
    for (CorrelationId id : Sets.difference(used, outer)) {
      node = claim(node, id);
    }
    Set<CorrelationId> inScope = Sets.union(outer, node.getVariablesSet());
    return node.accept(
        new RexShuttle() {
          @Override
          public RexNode visitSubQuery(RexSubQuery subquery) {
            RelNode plan = declare(subquery.rel, inScope);
            return super.visitSubQuery(plan == subquery.rel ? subquery : subquery.clone(plan));
          }
        });
  }

  /** The node with a variable that its subqueries read, unless that belongs to a node in them. */
  private static RelNode claim(RelNode node, CorrelationId id) {
    List<RexFieldAccess> accesses = accesses(subqueries(node), id);
    if (node.getVariablesSet().contains(id)) {
      if (Each.none(accesses, access -> isUngrouped(access, node))) {
        return node;
      }
    } else if (Each.any(subqueries(node), subquery -> hasOwner(subquery, id))) {
      if (columnsIn(node, id).isEmpty()) {
        return node;
      }
      throw lostTrack();
    }
    Map<Integer, Integer> columns = columnsIn(node, id);
    if (columns.isEmpty()) {
      throw lostTrack();
    }
    return declare(node, id, columns);
  }

  /** Whether a column is numbered as in the input of an aggregate, though read above it. */
  private static boolean isUngrouped(RexFieldAccess access, RelNode node) {
    if (!(row(node) instanceof Aggregate groups)) {
      return false;
    }
    int index = access.getField().getIndex();
    List<String> names = groups.getRowType().getFieldNames();
    int key = names.subList(0, groups.getGroupCount()).indexOf(access.getField().getName());
    return key >= 0
        ? key != index
            && (index >= groups.getGroupCount()
                || !hasTypesOf(groups.getRowType(), access.getReferenceExpr().getType()))
        : index >= names.size();
  }

  private static boolean hasTypesOf(RelDataType row, RelDataType other) {
    return Lists.transform(row.getFieldList(), field -> field.getType().getSqlTypeName())
        .equals(Lists.transform(other.getFieldList(), field -> field.getType().getSqlTypeName()));
  }

  /** The trimmer does not enter subqueries, so there only a join can have lost its variable. */
  private static boolean hasOwner(RelNode node, CorrelationId id) {
    return (node instanceof LogicalJoin && !columnsIn(node, id).isEmpty())
        || Stream.concat(node.getInputs().stream(), subqueries(node).stream())
            .anyMatch(below -> hasOwner(below, id));
  }

  /** Where a node's row has each column that its subqueries read of a variable, if it has all. */
  private static Map<Integer, Integer> columnsIn(RelNode node, CorrelationId id) {
    Map<Integer, Integer> columns = new HashMap<>();
    for (RexFieldAccess access : accesses(subqueries(node), id)) {
      RelDataTypeField wanted = access.getField();
      RelDataType from = access.getReferenceExpr().getType();
      RelDataType row = row(node).getRowType();
      if (hasTypesOf(row, from) && !(row(node) instanceof Aggregate)) {
        // Nothing was trimmed, though a projection that renames may be gone.
        columns.put(wanted.getIndex(), wanted.getIndex());
        continue;
      }
      List<RelDataTypeField> had = namesakes(from, wanted, from);
      List<RelDataTypeField> has = namesakes(row, wanted, from);
      if (has.isEmpty()) {
        return Map.of();
      }
      int position = had.indexOf(wanted);
      // A join's row may be only the start of the FROM clause.
      if (isStartOf(row, from) ? position >= has.size() : had.size() != has.size()) {
        throw lostTrack();
      }
      columns.put(wanted.getIndex(), has.get(position).getIndex());
    }
    return columns;
  }

  private static boolean isStartOf(RelDataType row, RelDataType whole) {
    return row.getFieldCount() <= whole.getFieldCount()
        && Each.all(
            row.getFieldList(),
            field -> areAlike(field, whole.getFieldList().get(field.getIndex()), whole));
  }

  private static List<RelDataTypeField> namesakes(
      RelDataType row, RelDataTypeField field, RelDataType from) {
    return Each.filter(row.getFieldList(), other -> areAlike(other, field, from));
  }

  private static boolean areAlike(RelDataTypeField a, RelDataTypeField b, RelDataType from) {
    return written(a.getName(), from).equals(written(b.getName(), from))
        && a.getType().getSqlTypeName() == b.getType().getSqlTypeName();
  }

  /** A name without the number that a join adds where an earlier column has it too. */
  private static String written(String name, RelDataType from) {
    return from.getFieldNames().stream()
        .filter(other -> name.matches(Pattern.quote(other) + "\\d*"))
        .min(Comparator.comparingInt(String::length))
        .orElse(name);
  }

  private static RelNode row(RelNode node) {
    return node instanceof Join join
        ? Nodes.join(join.getLeft(), join.getRight(), JoinRelType.INNER, List.of(), List.of())
        : node.getInput(0);
  }

  private static RelNode declare(RelNode node, CorrelationId id, Map<Integer, Integer> columns) {
    Correlation correlation = new Correlation(Set.of(id));
    RelNode row = row(node);
    RelNode redirected =
        node.accept(
            correlation.redirector(
                new ExpressionBuilder(node),
                column -> correlation.reference(row, requireNonNull(columns.get(column)))));
    return withVariables(redirected, Sets.union(node.getVariablesSet(), Set.of(id)));
  }

  private static RelNode withVariables(RelNode node, Set<CorrelationId> ids) {
    if (node instanceof LogicalJoin join) {
      return LogicalJoin.create(
          join.getLeft(),
          join.getRight(),
          join.getHints(),
          join.getCondition(),
          ids,
          join.getJoinType());
    }
    if (node instanceof LogicalFilter filter) {
      return LogicalFilter.create(
          filter.getInput(), filter.getCondition(), ImmutableSet.copyOf(ids));
    }
    return node instanceof LogicalProject project
        ? LogicalProject.create(
            project.getInput(),
            project.getHints(),
            project.getProjects(),
            project.getRowType(),
            ids)
        : node;
  }

  private static List<RelNode> subqueries(RelNode node) {
    List<RelNode> plans = new ArrayList<>();
    node.accept(
        new RexShuttle() {
          @Override
          public RexNode visitSubQuery(RexSubQuery subquery) {
            plans.add(subquery.rel);
            return super.visitSubQuery(subquery);
          }
        });
    return plans;
  }

  private static List<RexFieldAccess> accesses(List<RelNode> plans, CorrelationId id) {
    List<RexFieldAccess> found = new ArrayList<>();
    Correlation correlation = new Correlation(Set.of(id));
    for (RelNode plan : plans) {
      plan.accept(
          new RexShuttle() {
            @Override
            public RexNode visitFieldAccess(RexFieldAccess access) {
              if (correlation.column(access) >= 0) {
                found.add(access);
              }
              return super.visitFieldAccess(access);
            }
          });
      found.addAll(accesses(Rels.concat(plan.getInputs(), subqueries(plan)), id));
    }
    return found;
  }

  private static IllegalArgumentException lostTrack() {
    return new IllegalArgumentException(
        "Calcite has lost track of which outer column a subquery reads: rewrite the subquery as a join");
  }
}
