package dev.dovetail.planner.subquery;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.subquery.Lifted.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Prepares a {@link Lifted} subquery for an operator that its correlation cannot simply pass, by
 * giving its rows columns that tell which outer rows they are for.
 *
 * <p>Equalities with the outer row already supply such columns. Otherwise they come from a join
 * with the {@link Domain}.
 */
final class Binder {
  private final RelNode outer;
  private final Correlation correlation;
  private final ExpressionBuilder expressions;

  /** Whether the subquery can fail, and so may run only for values that outer rows really have. */
  private final boolean exact;

  /**
   * A subquery whose predicates say only that its {@code values} equal those outer columns.
   *
   * @param values for each bound outer column, an expression over the inner row that equals it
   */
  record Bound(Lifted rows, SortedMap<Integer, RexNode> values) {
    /** The outputs, then the values. */
    RelNode project() {
      return Nodes.project(rows.rel(), Rels.concat(rows.outputs(), List.copyOf(values.values())));
    }
  }

  Binder(RelNode outer, Correlation correlation, boolean exact) {
    this.outer = outer;
    this.correlation = correlation;
    this.expressions = new ExpressionBuilder(outer);
    this.exact = exact;
  }

  /** Keeps the rows that pass conditions over the columns of {@code rows.rel()}. */
  Lifted filter(Lifted rows, List<RexNode> conditions) {
    if (rows.shape() == Shape.PADDED) {
      List<RexNode> having = Rels.concat(rows.having(), conditions);
      return new Lifted(rows.rel(), rows.predicates(), rows.outputs(), Shape.PADDED, having);
    }
    List<RexNode> conjuncts = new ArrayList<>();
    for (RexNode condition : conditions) {
      conjuncts.addAll(
          Expressions.conjuncts(
              correlation.isReadBy(condition) ? expressions.factor(condition) : condition));
    }
    List<RexNode> asked =
        Each.filter(
            Rels.concat(rows.predicates(), conjuncts),
            term ->
                correlation.isReadBy(term)
                    && Expressions.isMovable(term)
                    && !Hazards.mustWait(term));
    List<RexNode> local = new ArrayList<>();
    List<RexNode> predicates = new ArrayList<>(rows.predicates());
    for (RexNode conjunct : conjuncts) {
      if (correlation.isReadBy(conjunct)) {
        addPredicate(conjunct, predicates, local);
      } else if (!asked.isEmpty() && Hazards.mustWait(conjunct)) {
        // It now reads the outer row, so no later pass pushes it down to the subquery's tables.
        predicates.add(expressions.when(expressions.and(asked), conjunct));
      } else {
        (Expressions.isGuarded(conjunct) && !predicates.isEmpty() ? predicates : local)
            .add(conjunct);
      }
    }
    return new Lifted(Nodes.filter(rows.rel(), local), predicates, rows.outputs(), rows.shape());
  }

  /** Two inner values that equal one outer value equal each other, which saves a cross join. */
  private void addPredicate(RexNode predicate, List<RexNode> predicates, List<RexNode> local) {
    Key key = Key.of(predicate, correlation);
    if (key != null) {
      for (Key known : keys(predicates)) {
        if (known.outer().equals(key.outer())) {
          SqlOperator equality = key.isNullSafe() ? known.equality() : key.equality();
          local.add(expressions.call(equality, known.inner(), key.inner()));
          return;
        }
      }
    }
    predicates.add(predicate);
  }

  List<Key> keys(List<RexNode> predicates) {
    List<Key> keys = new ArrayList<>();
    for (RexNode predicate : predicates) {
      Key key = Key.of(predicate, correlation);
      if (key != null) {
        keys.add(key);
      }
    }
    return keys;
  }

  /** The predicates, with their {@link #keys} in consecutive columns of a new node. */
  List<RexNode> moveKeys(List<RexNode> predicates, RelNode rel, int firstKey) {
    List<RexNode> moved = new ArrayList<>();
    int column = firstKey;
    for (RexNode predicate : predicates) {
      Key key = Key.of(predicate, correlation);
      moved.add(key == null ? predicate : key.on(expressions, Nodes.column(rel, column++)));
    }
    return moved;
  }

  /**
   * The same subquery, in which each predicate is a {@link Key} or reads the outer row alone, and
   * the {@code used} outputs read no outer column.
   */
  Lifted partition(Lifted subquery, Iterable<Integer> used) {
    Lifted rows = unpad(subquery);
    ImmutableBitSet needed = correlation.columns(rows.outputs(used));
    boolean ready =
        !exact
            && needed.isEmpty()
            && Each.all(
                rows.predicates(),
                p -> Expressions.columns(p).isEmpty() || Key.of(p, correlation) != null);
    return ready ? rows : bind(rows, needed).rows();
  }

  /** Binds the {@code needed} outer columns, and those that the predicates read. */
  Bound bind(Lifted subquery, ImmutableBitSet needed) {
    Lifted rows = unpad(subquery);
    ImmutableBitSet columns = needed.union(correlation.columns(rows.predicates()));
    SortedMap<Integer, RexNode> values = new TreeMap<>();
    List<RexNode> predicates = new ArrayList<>();
    List<RexNode> rest = new ArrayList<>();
    for (RexNode predicate : rows.predicates()) {
      Key key = Key.of(predicate, correlation);
      if (key == null || !canStandIn(key) || values.containsKey(correlation.column(key.outer()))) {
        rest.add(predicate);
        continue;
      }
      values.put(correlation.column(key.outer()), key.inner());
      predicates.add(predicate);
      if (!key.isNullSafe() && key.inner().getType().isNullable()) {
        rest.add(expressions.isNotNull(key.inner()));
      }
    }
    if (values.size() < columns.cardinality()) {
      return joinDomain(rows, columns);
    }
    RelNode rel = Nodes.filter(rows.rel(), resolve(rest, values));
    return new Bound(
        new Lifted(rel, predicates, resolve(rows.outputs(), values), rows.shape()), values);
  }

  private boolean canStandIn(Key key) {
    return !exact
        && correlation.column(key.outer()) >= 0
        && expressions
            .nullable(key.inner().getType())
            .equals(expressions.nullable(key.outer().getType()));
  }

  private Bound joinDomain(Lifted rows, ImmutableBitSet columns) {
    RelNode pairs =
        Nodes.join(rows.rel(), domain(columns), JoinRelType.INNER, List.of(), List.of());
    SortedMap<Integer, RexNode> values = consecutive(columns, pairs, Nodes.width(rows.rel()));
    RelNode rel = Nodes.filter(pairs, resolve(rows.predicates(), values));
    return new Bound(
        new Lifted(rel, predicates(values), resolve(rows.outputs(), values), rows.shape()), values);
  }

  /** The same subquery, with the row of NULLs that a padded one implies really present. */
  Lifted unpad(Lifted rows) {
    if (rows.shape() != Shape.PADDED) {
      return rows;
    }
    ImmutableBitSet columns = correlation.columns(rows.predicates());
    RelNode domain = domain(columns);
    SortedMap<Integer, RexNode> values = consecutive(columns, domain, 0);
    UnaryOperator<List<RexNode>> move =
        list -> resolve(ExpressionBuilder.shift(list, Nodes.width(domain)), values);
    RelNode rel =
        Nodes.join(domain, rows.rel(), JoinRelType.LEFT, move.apply(rows.predicates()), List.of());
    List<RexNode> outputs = Rels.fit(move.apply(rows.outputs()), rel);
    Lifted padded = new Lifted(rel, predicates(values), outputs, Shape.AT_MOST_ONE);
    return filter(padded, Rels.fit(move.apply(rows.having()), rel));
  }

  /** The predicates that join bound values back to the outer row. */
  List<RexNode> predicates(SortedMap<Integer, RexNode> values) {
    List<RexNode> predicates = new ArrayList<>();
    values.forEach(
        (column, value) ->
            predicates.add(expressions.same(value, correlation.reference(outer, column))));
    return predicates;
  }

  /** Replaces the bound outer columns with their values. */
  List<RexNode> resolve(List<RexNode> list, Map<Integer, RexNode> values) {
    return list.stream().map(e -> correlation.resolve(expressions, e, values::get)).toList();
  }

  /** Binds outer columns to consecutive columns of a node. */
  static SortedMap<Integer, RexNode> consecutive(ImmutableBitSet columns, RelNode rel, int first) {
    SortedMap<Integer, RexNode> values = new TreeMap<>();
    for (int column : columns) {
      values.put(column, Nodes.column(rel, first + values.size()));
    }
    return values;
  }

  private RelNode domain(ImmutableBitSet columns) {
    return exact ? Domain.exact(outer, columns) : Domain.covering(outer, columns);
  }
}
