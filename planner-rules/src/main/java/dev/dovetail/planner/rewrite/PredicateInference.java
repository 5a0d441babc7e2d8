package dev.dovetail.planner.rewrite;

import dev.dovetail.collect.UnionFind;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Expressions;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;

/** Derives predicates that are redundant where they stand, but can be pushed further down. */
final class PredicateInference {
  private PredicateInference() {}

  /** From {@code a.x = b.x AND a.x < 5}, derives {@code b.x < 5}. */
  static List<RexNode> throughEqualities(
      RexBuilder rex, List<RexNode> conjuncts, List<RelDataTypeField> fields) {
    UnionFind classes = new UnionFind(fields.size());
    for (RexNode conjunct : conjuncts) {
      int[] pair = Expressions.equalColumns(conjunct);
      if (pair != null) {
        classes.merge(pair[0], pair[1]);
      }
    }
    List<RexNode> derived = new ArrayList<>();
    for (RexNode conjunct : conjuncts) {
      if (comparesColumnToConstants(conjunct)) {
        int column = Expressions.columns(conjunct).nth(0);
        for (int other : classes.members(column).clear(column)) {
          RexNode replacement = new RexInputRef(other, fields.get(other).getType());
          derived.add(Expressions.substitute(rex, conjunct, unused -> replacement));
        }
      }
    }
    return derived;
  }

  /** Only such a predicate is sure to treat equal values alike, as 0.0 and -0.0. */
  private static boolean comparesColumnToConstants(RexNode conjunct) {
    return switch (conjunct.getKind()) {
      case EQUALS, LESS_THAN, LESS_THAN_OR_EQUAL, GREATER_THAN, GREATER_THAN_OR_EQUAL, SEARCH -> {
        RexNode a = Expressions.operand(conjunct, 0);
        RexNode b = Expressions.operand(conjunct, 1);
        yield (a instanceof RexInputRef && isConstant(b))
            || (b instanceof RexInputRef && isConstant(a));
      }
      case OR ->
          Expressions.columns(conjunct).cardinality() == 1
              && Expressions.disjuncts(conjunct).stream()
                  .allMatch(PredicateInference::comparesColumnToConstants);
      default -> false;
    };
  }

  private static boolean isConstant(RexNode node) {
    return node instanceof RexLiteral || node instanceof RexDynamicParam;
  }

  /**
   * From {@code (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4)} and the columns of {@code a},
   * derives {@code a.x = 1 OR a.x = 3}.
   */
  static List<RexNode> fromDisjunctions(
      RexBuilder rex, List<RexNode> conjuncts, ImmutableBitSet columns) {
    List<RexNode> derived = new ArrayList<>();
    for (RexNode conjunct : conjuncts) {
      if (conjunct.getKind() == SqlKind.OR && Expressions.isMovable(conjunct)) {
        ImmutableBitSet used = Expressions.columns(conjunct);
        if (used.intersects(columns) && !columns.contains(used)) {
          weaken(rex, conjunct, columns).ifPresent(derived::add);
        }
      }
    }
    return derived;
  }

  /** A predicate over some columns only that holds wherever {@code node} does. */
  private static Optional<RexNode> weaken(RexBuilder rex, RexNode node, ImmutableBitSet columns) {
    if (node.getKind() != SqlKind.AND && node.getKind() != SqlKind.OR) {
      return Optional.of(node)
          .filter(term -> columns.contains(Expressions.columns(term)) && Effects.cannotFail(term));
    }
    Set<RexNode> terms = new LinkedHashSet<>();
    for (RexNode operand : ((RexCall) node).getOperands()) {
      Optional<RexNode> term = weaken(rex, operand, columns);
      if (term.isEmpty() && node.getKind() == SqlKind.OR) {
        return term;
      }
      term.ifPresent(terms::add);
    }
    if (terms.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        node.getKind() == SqlKind.AND ? Expressions.and(rex, terms) : Expressions.or(rex, terms));
  }
}
