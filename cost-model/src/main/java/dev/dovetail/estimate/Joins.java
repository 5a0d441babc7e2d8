package dev.dovetail.estimate;

import dev.dovetail.collect.Each;
import dev.dovetail.estimate.JoinConjuncts.JoinKey;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalDouble;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;

/** Estimates one join of any type, from its inner join and the share of rows that find a match. */
final class Joins {
  private static final int LEFT = 0;
  private static final int RIGHT = 1;

  /**
   * An anti join, or IS NULL above an outer join, is written to find something, even where
   * statistics say that all rows match.
   */
  private static final double MIN_UNMATCHED = 0.01;

  /** The same, where it is only a guess that all rows match. */
  private static final double MIN_GUESSED_UNMATCHED = 0.25;

  /** With this many rows for each key, their number is taken to vary from key to key. */
  private static final double MIN_VARYING_ROWS_PER_KEY = 1.5;

  private final Join join;
  private final List<Estimate> inputs;
  private final JoinConjuncts graph;
  private final List<List<JoinKey>> classes;
  private final Filters filters;

  Joins(Join join, Estimate left, Estimate right, Filters filters) {
    this.join = join;
    this.filters = filters;
    inputs = List.of(left, right);
    graph = new JoinConjuncts(inputs, RelOptUtil.conjunctions(join.getCondition()));
    classes = graph.classes();
  }

  /** Estimates the join; its row count only unless that is {@code given}. */
  Estimate estimate(OptionalDouble given) {
    Estimate left = inputs.get(LEFT);
    Estimate right = inputs.get(RIGHT);
    boolean known = left.known() && right.known();
    JoinRelType type = join.getJoinType();
    boolean marks =
        !type.projectsRight() && join.getRowType().getFieldCount() > left.columns().size();
    if (marks) {
      List<ColumnEstimate> columns = new ArrayList<>(left.columns());
      columns.add(
          ColumnEstimate.guess(
              join.getRowType().getFieldList().get(columns.size()).getType(), left.rows()));
      return new Estimate(known, given.orElse(left.rows()), columns);
    }
    if (type == JoinRelType.INNER && given.isPresent()) {
      return new Estimate(known, given.getAsDouble(), columns(given.getAsDouble(), 0, 0));
    } else if (!type.projectsRight() && given.isPresent()) {
      return filtered(known, given.getAsDouble());
    }
    JoinEstimator estimator = new JoinEstimator(graph, List.of(), filters);
    BitSet both = new BitSet();
    both.set(LEFT, RIGHT + 1);
    double onKeys =
        join.getCondition().isAlwaysFalse() ? 0 : StrictMath.exp(estimator.logKeySelectivity(both));
    double others =
        StrictMath.exp(estimator.logSelectivity(both) - estimator.logKeySelectivity(both));
    double pairs = left.rows() * right.rows();
    double inner = pairs * onKeys * others;
    double leftMatched = matchedShare(RIGHT, onKeys, others);
    if (!type.projectsRight()) {
      double share =
          type == JoinRelType.SEMI
              ? leftMatched
              : Math.max(
                  1 - leftMatched,
                  isGuessed(LEFT) || isGuessed(RIGHT) ? MIN_GUESSED_UNMATCHED : MIN_UNMATCHED);
      return filtered(known, Estimate.atLeastOne(left.rows() * share, left.rows()));
    }
    if (Kinds.isAsof(type)) {
      inner = left.rows() * leftMatched;
    }
    double leftAlone = type.generatesNullsOnRight() ? left.rows() * (1 - leftMatched) : 0;
    double rightAlone =
        type.generatesNullsOnLeft() ? right.rows() * (1 - matchedShare(LEFT, onKeys, others)) : 0;
    double total = Estimate.atLeastOne(inner + leftAlone + rightAlone, pairs);
    double rows = given.orElse(total);
    double leftPadded = type.generatesNullsOnLeft() ? paddedShare(rightAlone, right, total) : 0;
    double rightPadded = type.generatesNullsOnRight() ? paddedShare(leftAlone, left, total) : 0;
    return new Estimate(known, rows, columns(rows, leftPadded, rightPadded));
  }

  /** The rows of the left input that a semi or an anti join keeps. */
  private Estimate filtered(boolean known, double rows) {
    List<ColumnEstimate> columns = new ArrayList<>(inputs.get(LEFT).withRows(rows).columns());
    if (join.getJoinType() == JoinRelType.SEMI) {
      for (List<JoinKey> members : classes) {
        selectMatching(columns, members.get(LEFT), members.get(RIGHT));
      }
    }
    return new Estimate(known, rows, columns);
  }

  private static double paddedShare(double unmatched, Estimate preserved, double total) {
    return total == 0 ? 0 : Math.max(unmatched, MIN_UNMATCHED * preserved.rows()) / total;
  }

  /** The share of the other input's rows that have a match in input {@code side}. */
  private double matchedShare(int side, double onKeys, double others) {
    double rows = inputs.get(side).rows();
    if (rows == 0 || isGuessed(side)) {
      return Math.min(1, rows * onKeys * others);
    }
    double keys =
        GroupEstimator.count(Each.map(classes, members -> members.get(side).column()), rows);
    double present = 1;
    for (List<JoinKey> members : classes) {
      JoinKey key = members.get(1 - side);
      present *= key.dropsNulls() ? key.column().presentFraction() : 1;
    }
    double perKey = rows / keys;
    double missed = StrictMath.pow(1 - others, perKey);
    if (others < 1 && perKey >= MIN_VARYING_ROWS_PER_KEY) {
      // Keys with fewer rows than the mean miss far more often than the mean suggests.
      missed = StrictMath.exp(-others * perKey);
    }
    return Math.min(present, keys * onKeys) * (1 - missed);
  }

  private boolean isGuessed(int side) {
    return Each.any(classes, members -> members.get(side).column().values().guessed());
  }

  /** Both inputs' columns, given the share of output rows in which each is padded with NULLs. */
  private List<ColumnEstimate> columns(double rows, double leftPadded, double rightPadded) {
    List<ColumnEstimate> columns = new ArrayList<>(graph.columns());
    int leftWidth = inputs.get(LEFT).columns().size();
    double leftKept = keptShare(LEFT, rows * (1 - leftPadded));
    double rightKept = keptShare(RIGHT, rows * (1 - rightPadded));
    for (int field = 0; field < columns.size(); field++) {
      double padded = field < leftWidth ? leftPadded : rightPadded;
      ColumnEstimate column = columns.get(field).thinned(field < leftWidth ? leftKept : rightKept);
      if (padded > 0) {
        ValueDistribution values = column.values();
        column =
            column.derived(
                column.width(),
                values.withNullFraction(padded + (1 - padded) * values.nullFraction()));
      }
      columns.set(field, column);
    }
    if (join.getJoinType() == JoinRelType.INNER) {
      for (List<JoinKey> members : classes) {
        equate(columns, members.get(LEFT), members.get(RIGHT));
        equate(columns, members.get(RIGHT), members.get(LEFT));
        selectMatching(columns, members.get(LEFT), members.get(RIGHT));
        selectMatching(columns, members.get(RIGHT), members.get(LEFT));
      }
    }
    return columns;
  }

  /** Leaves selected, in a join's columns, only the sample rows in which a key finds a partner. */
  private static void selectMatching(List<ColumnEstimate> columns, JoinKey key, JoinKey partner) {
    if (key.field() >= 0) {
      ColumnEstimate column = columns.get(key.field());
      Origin origin = column.origin();
      BitSet rows = TransferredFilters.matchingRows(partner.column(), column);
      if (origin != null && rows != null) {
        origin.selectIn(columns, rows);
      }
    }
  }

  /** The share of an input's rows that appear among {@code rows} rows of the result. */
  private double keptShare(int side, double rows) {
    double share = rows < inputs.get(side).rows() ? rows / inputs.get(side).rows() : 1;
    JoinRelType type = join.getJoinType();
    boolean preserved = side == LEFT ? type.generatesNullsOnRight() : type.generatesNullsOnLeft();
    for (List<JoinKey> members : classes) {
      ColumnEstimate own = members.get(side).column();
      ColumnEstimate other = members.get(1 - side).column();
      if (!preserved && !other.values().guessed() && other.distinct() < own.distinct()) {
        share = Math.min(share, other.distinct() / own.distinct());
      }
    }
    return share;
  }

  private static void equate(List<ColumnEstimate> columns, JoinKey key, JoinKey other) {
    if (key.field() < 0) {
      return;
    }
    List<ColumnEstimate> peers = new ArrayList<>(key.column().peers());
    peers.add(other.column().withPeers(List.of()));
    peers.addAll(other.column().peers());
    ColumnEstimate column =
        columns
            .get(key.field())
            .withPeers(
                List.copyOf(peers.subList(0, Math.min(peers.size(), KeyClass.MAX_GRID_MEMBERS))));
    columns.set(key.field(), key.dropsNulls() ? column.withoutNulls() : column);
  }
}
