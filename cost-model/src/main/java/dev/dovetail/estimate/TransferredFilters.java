package dev.dovetail.estimate;

import dev.dovetail.collect.Each;
import dev.dovetail.estimate.JoinConjuncts.JoinKey;
import dev.dovetail.stats.SortedColumn;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.calcite.util.BitSets;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Corrects joins to a table for the filters that reach it through its other joins.
 *
 * <p>In {@code sales JOIN shop ON ... JOIN region ON ... WHERE region.name = 'North'}, the filter
 * says not only how many shops remain but which, and those may be the busiest. So the shops' sample
 * is cut down to the rows that find a partner, and the join to {@code sales} is estimated with and
 * without that. The ratio applies to each set of inputs that has all three, in whatever order they
 * are joined.
 */
final class TransferredFilters {
  /** Each correction costs two estimates of a join. */
  private static final int MAX_CORRECTIONS = 32;

  /**
   * A key whose {@link Frequencies#skew} is less than this has about as many rows for each value.
   */
  private static final double MIN_SKEW = 1.5;

  /** Nor does it matter which keys remain if it has more than this share of them. */
  private static final double MAX_DOMAIN_SHARE = 0.5;

  private record Partner(int input, double logFactor) {}

  /**
   * The correction of one class of keys, in a set that has the inputs which a filter passes
   * through. Of the partners in the set only the first counts, since they all meet the same keys.
   */
  private record Correction(ImmutableBitSet path, List<Partner> partners) {}

  private final List<List<JoinKey>> classes;
  private final List<Correction> corrections = new ArrayList<>();
  private int budget = MAX_CORRECTIONS;

  /**
   * Finds the corrections.
   *
   * @param classes the keys that inner joins make equal
   * @param semiJoins for each equality of a semi join, the key that filters and the one that is
   *     filtered
   */
  TransferredFilters(List<List<JoinKey>> classes, List<List<JoinKey>> semiJoins) {
    this.classes = classes;
    for (List<JoinKey> pair : semiJoins) {
      transfer(pair.get(0).column(), pair.get(1), ImmutableBitSet.of(pair.get(0).input()));
    }
    for (List<JoinKey> members : classes) {
      for (JoinKey source : members) {
        transferWithin(members, source.column(), ImmutableBitSet.of(source.input()));
      }
    }
  }

  /** The logarithm of the factor for a set of inputs. */
  double logCorrection(BitSet inputs) {
    double sum = 0;
    for (Correction correction : corrections) {
      if (BitSets.contains(inputs, correction.path)) {
        for (Partner partner : correction.partners) {
          if (inputs.get(partner.input)) {
            sum += partner.logFactor;
            break;
          }
        }
      }
    }
    return sum;
  }

  private void transferWithin(List<JoinKey> members, ColumnEstimate source, ImmutableBitSet path) {
    for (JoinKey target : members) {
      if (!path.get(target.input()) && members.size() <= KeyClass.MAX_GRID_MEMBERS) {
        transfer(source, target, path);
      }
    }
  }

  private void transfer(ColumnEstimate source, JoinKey target, ImmutableBitSet before) {
    Origin origin = target.column().origin();
    BitSet rows = null;
    for (List<JoinKey> members : classes) {
      for (JoinKey key : members) {
        if (origin == null
            || budget <= 0
            || key.column().origin() != origin
            || key.field() == target.field()) {
          continue;
        }
        List<JoinKey> uneven =
            Each.filter(
                members,
                other ->
                    other.input() != target.input()
                        && !before.get(other.input())
                        && isUneven(other.column(), key.column()));
        // A table's own filter is transferred by itself, and would count twice.
        boolean passesOn = origin.isComplete() && !origin.isFiltered();
        if (uneven.isEmpty() && !passesOn) {
          continue;
        }
        rows = rows == null ? matchingRows(source, target.column()) : rows;
        if (rows == null) {
          return;
        }
        budget--;
        ImmutableBitSet path = before.set(target.input());
        JoinKey narrowed = key.with(key.column().withOrigin(origin.select(rows)));
        correct(path, key, narrowed, uneven);
        if (passesOn) {
          transferWithin(members, narrowed.column(), path);
        }
      }
    }
  }

  private void correct(ImmutableBitSet path, JoinKey key, JoinKey narrowed, List<JoinKey> others) {
    budget -= others.size();
    List<Partner> partners = new ArrayList<>();
    for (JoinKey other : others) {
      partners.add(
          new Partner(other.input(), logSelectivity(narrowed, other) - logSelectivity(key, other)));
    }
    partners.sort((a, b) -> Double.compare(Math.abs(b.logFactor), Math.abs(a.logFactor)));
    if (!partners.isEmpty()) {
      corrections.add(new Correction(path, partners));
    }
  }

  /** Whether the size of a join to {@code other} depends on which values of a key remain. */
  private static boolean isUneven(ColumnEstimate other, ColumnEstimate key) {
    Frequencies frequencies =
        KeyGrid.accepts(other) ? Frequencies.of(other.values().statistics()) : null;
    return frequencies != null
        && key.sample() != null
        && (other.domain() <= MAX_DOMAIN_SHARE * key.domain() || frequencies.skew() >= MIN_SKEW);
  }

  private static double logSelectivity(JoinKey first, JoinKey second) {
    KeyClass pair = new KeyClass(List.of(first, second));
    pair.add(0);
    pair.add(1);
    return pair.takeLogSelectivity();
  }

  /**
   * Those of a key's selected sample rows that find a partner in {@code source}; null if they all
   * may, or too few do to say anything.
   */
  static @Nullable BitSet matchingRows(ColumnEstimate source, ColumnEstimate key) {
    Origin origin = key.origin();
    SortedColumn keys = key.sample();
    if (origin == null || keys == null || source.values().isRestricted()) {
      // The planner copies a comparison on the key itself.
      return null;
    }
    Origin from = source.origin();
    SortedColumn partners =
        from != null && from.isComplete() && from.isFiltered() ? source.sample() : null;
    BitSet rows;
    if (from == null || partners == null) {
      rows = KeyStretch.rowsWithin(key, KeyStretch.narrow(source));
    } else {
      rows =
          rowsAmong(
              keys.matchesIn(partners), codes(partners, from.selected()), origin.sample().size());
      rows.and(origin.selected());
    }
    return rows.cardinality() >= origin.minSelectedRows()
            && rows.cardinality() < origin.selected().cardinality()
        ? rows
        : null;
  }

  /** For each of a column's codes, 1 if one of some rows has it. */
  private static byte[] codes(SortedColumn column, BitSet rows) {
    byte[] codes = new byte[column.distinctValues()];
    for (int row = rows.nextSetBit(0); row >= 0; row = rows.nextSetBit(row + 1)) {
      if (column.code(row) != SortedColumn.NULL) {
        codes[column.code(row)] = 1;
      }
    }
    return codes;
  }

  private static BitSet rowsAmong(List<SortedColumn.Match> matches, byte[] codes, int sampleSize) {
    long[] words = new long[sampleSize / Long.SIZE + 1];
    for (int i = 0, size = matches.size(); i < size; i++) {
      SortedColumn.Match match = matches.get(i);
      int row = match.row();
      words[row / Long.SIZE] |= (long) codes[match.code()] << row;
    }
    return BitSet.valueOf(words);
  }
}
