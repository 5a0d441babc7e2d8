package dev.dovetail.planner.rewrite;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import dev.dovetail.planner.logical.Expressions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUnknownAs;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Sarg;

/**
 * Gathers {@code x = 1 OR x = 2} into one SEARCH, and {@code x <> 1 AND x <> 2} likewise, which
 * evaluates {@code x} once, is one lookup, and prints as the IN list that it was.
 */
public final class InLists {
  private InLists() {}

  /** Rewrites the terms of an AND or an OR. A list takes the place of its first term. */
  public static List<RexNode> gather(RexBuilder rex, boolean isAnd, List<RexNode> terms) {
    SqlKind kind = isAnd ? SqlKind.NOT_EQUALS : SqlKind.EQUALS;
    int comparisons = 0;
    for (RexNode term : terms) {
      comparisons += term.isA(kind) && Expressions.operand(term, 1) instanceof RexLiteral ? 1 : 0;
    }
    if (comparisons < 2) {
      return terms;
    }
    Map<RexNode, List<RexLiteral>> lists = new HashMap<>();
    for (RexNode term : terms) {
      if (isItem(term, kind)) {
        lists
            .computeIfAbsent(Expressions.operand(term, 0), value -> new ArrayList<>())
            .add((RexLiteral) Expressions.operand(term, 1));
      }
    }
    lists.values().removeIf(items -> items.size() < 2);
    if (lists.isEmpty()) {
      return terms;
    }
    List<RexNode> gathered = new ArrayList<>();
    for (RexNode term : terms) {
      List<RexLiteral> items = isItem(term, kind) ? lists.get(Expressions.operand(term, 0)) : null;
      if (items == null) {
        gathered.add(term);
      } else if (!items.isEmpty()) {
        gathered.add(search(rex, Expressions.operand(term, 0), items, isAnd));
        items.clear();
      }
    }
    return gathered;
  }

  private static boolean isItem(RexNode term, SqlKind kind) {
    if (term.getKind() != kind
        || !(Expressions.operand(term, 1) instanceof RexLiteral item)
        || item.isNull()) {
      return false;
    }
    RexNode value = Expressions.operand(term, 0);
    boolean exact =
        switch (value.getType().getSqlTypeName()) {
          case TINYINT, SMALLINT, INTEGER, BIGINT, DATE, VARCHAR -> true;
          default -> false;
        };
    return exact
        && Expressions.heldAlike(value.getType(), item.getType())
        && Expressions.isMovable(value);
  }

  @SuppressWarnings({"rawtypes", "unchecked"}) // Calcite's literals are raw Comparables.
  private static RexNode search(
      RexBuilder rex, RexNode value, List<RexLiteral> items, boolean negated) {
    ImmutableRangeSet.Builder sorted = ImmutableRangeSet.builder();
    ImmutableSortedSet.copyOf(
            Lists.transform(items, item -> requireNonNull(item.getValueAs(Comparable.class))))
        .forEach(point -> sorted.add(Range.singleton(point)));
    RangeSet<Comparable> points = sorted.build();
    Sarg sarg = Sarg.of(RexUnknownAs.UNKNOWN, (RangeSet) (negated ? points.complement() : points));
    RelDataType type = rex.getTypeFactory().createSqlType(value.getType().getSqlTypeName());
    return Expressions.predicate(
        rex, SqlStdOperatorTable.SEARCH, List.of(value, rex.makeSearchArgumentLiteral(sarg, type)));
  }
}
