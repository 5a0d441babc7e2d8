package dev.dovetail.planner.sql;

import com.google.common.collect.ImmutableList;
import dev.dovetail.collect.Each;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.validate.AggregatingSelectScope;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * The grouping sets of a GROUP BY clause. Calcite drops those of a ROLLUP or a CUBE that come out
 * the same, as in {@code ROLLUP ((a, b), a)}, though each gives rows of its own.
 */
final class GroupingSets {
  /** A CUBE of 12 keys. Each set is a pass over the input. */
  private static final int MAX_SETS = 4096;

  private static final Set<SqlKind> SETS =
      EnumSet.of(
          SqlKind.GROUP_BY_DISTINCT,
          SqlKind.ROW,
          SqlKind.CUBE,
          SqlKind.ROLLUP,
          SqlKind.GROUPING_SETS);

  private final ToIntFunction<SqlNode> keyIndex;

  private GroupingSets(ToIntFunction<SqlNode> keyIndex) {
    this.keyIndex = keyIndex;
  }

  /** Refuses a clause with too many sets, before Calcite lists them. */
  static void checkCount(SqlNodeList clause) {
    if (!isExpressions(clause)) {
      new GroupingSets(key -> 0).sets(clause);
    }
  }

  static boolean hasEmptySet(SqlNodeList clause) {
    return !isExpressions(clause)
        && new GroupingSets(key -> 0).sets(clause).contains(ImmutableBitSet.of());
  }

  /** Whether a clause only lists expressions, and so is one set. */
  static boolean isExpressions(SqlNodeList clause) {
    return !clause.isEmpty()
        && Each.none(clause, key -> key instanceof SqlNodeList || key.isA(SETS));
  }

  /** The sets of a validated query, in the order that an aggregate wants them. */
  static ImmutableList<ImmutableBitSet> of(AggregatingSelectScope scope) {
    SqlNodeList clause = Objects.requireNonNull(scope.getNode().getGroup());
    GroupingSets keys =
        new GroupingSets(
            key ->
                scope.resolved.get().lookupGroupingExpr(scope.getValidator().expand(key, scope)));
    return ImmutableList.sortedCopyOf(ImmutableBitSet.COMPARATOR, keys.sets(clause));
  }

  private List<ImmutableBitSet> sets(SqlNode item) {
    List<SqlNode> parts = SqlTrees.children(item);
    List<ImmutableBitSet> sets = new ArrayList<>();
    switch (item.getKind()) {
      case GROUP_BY_DISTINCT -> product(parts, this::sets).stream().distinct().forEach(sets::add);
      case ROW -> sets.addAll(product(parts, this::sets));
      case CUBE ->
          sets.addAll(product(parts, part -> List.of(sets(part).get(0), ImmutableBitSet.of())));
      case ROLLUP -> {
        sets.add(ImmutableBitSet.of());
        parts.forEach(part -> sets.add(Util.last(sets).union(sets(part).get(0))));
      }
      case GROUPING_SETS -> {
        for (SqlNode part : parts) {
          sets.addAll(sets(part));
          checkLimit(sets.size(), part);
        }
      }
      default ->
          sets.addAll(
              item instanceof SqlNodeList
                  ? product(parts, this::sets)
                  : List.of(ImmutableBitSet.of(keyIndex.applyAsInt(item))));
    }
    return sets;
  }

  private static List<ImmutableBitSet> product(
      List<SqlNode> parts, Function<SqlNode, List<ImmutableBitSet>> setsOf) {
    List<ImmutableBitSet> product = List.of(ImmutableBitSet.of());
    for (SqlNode part : parts) {
      List<ImmutableBitSet> factor = setsOf.apply(part);
      checkLimit((long) product.size() * factor.size(), part);
      product = product.stream().flatMap(set -> factor.stream().map(set::union)).toList();
    }
    return product;
  }

  private static void checkLimit(long count, SqlNode at) {
    if (count > MAX_SETS) {
      throw new SqlTextException(
          "GROUP BY has more than " + MAX_SETS + " grouping sets, which is the limit",
          at.getParserPosition());
    }
  }
}
