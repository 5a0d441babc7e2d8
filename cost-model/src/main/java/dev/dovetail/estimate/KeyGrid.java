package dev.dovetail.estimate;

import static java.util.Objects.requireNonNull;

import dev.dovetail.collect.Each;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/**
 * Joins the members of a class of keys value by value.
 *
 * <p>The selectivity of {@code a.k = b.k = c.k} is the sum, over all keys, of the product of the
 * key's share of each input. With skew a few keys make up nearly all of it, which distinct counts
 * cannot show. So each member is a vector of shares over the {@link KeyCells}: of that one value in
 * a point, and of the average value in a range. Filters reweight the vector ({@link
 * FilterKeyCorrelation}).
 *
 * <p>Averages hide that keys in a range differ, and that a key which is frequent in one table tends
 * to be so in the next. A member's <i>spread</i> is its second moment in the ranges over the
 * squared mean, absent keys included. If all members were frequent on the same keys, the product of
 * averages would be too low by the product of all spreads but the largest; if they were unrelated,
 * it would be right. How far their common values coincide says where between the two they are.
 */
final class KeyGrid {
  private final KeyCells cells;

  /** How many different keys each cell holds. */
  private final double[] keys;

  private final double[][] shares;
  private final double[] spreads;

  /** For a referenced member and each other, their {@link FilterKeyCorrelation#liftAmong}. */
  private final double[][] lifts;

  private final double[] maxLifts;
  private final double[] product;
  private final double[] unplaced;

  /** The members must all be {@linkplain #accepts acceptable}. */
  KeyGrid(List<ColumnEstimate> members) {
    List<List<ColumnEstimate>> columns = Each.map(members, KeyGrid::withPeers);
    List<Frequencies> frequencies = new ArrayList<>();
    unplaced = new double[members.size()];
    for (int member = 0; member < unplaced.length; member++) {
      int own = frequencies.size();
      frequencies.addAll(Each.map(columns.get(member), KeyGrid::frequencies));
      unplaced[member] = frequencies.get(own).unplacedFraction();
    }
    cells = new KeyCells(frequencies);
    keys = new double[cells.size()];
    Arrays.fill(keys, 0, cells.points(), 1);
    List<KeyProfile> all = new ArrayList<>();
    for (List<ColumnEstimate> parts : columns) {
      for (ColumnEstimate part : parts) {
        KeyProfile profile = new KeyProfile(part, frequencies.get(all.size()), cells);
        profile.raiseToDistinct(keys);
        all.add(profile);
      }
    }
    product = new double[keys.length];
    shares = new double[members.size()][];
    spreads = new double[members.size()];
    lifts = new double[members.size()][members.size()];
    maxLifts = new double[members.size()];
    Iterator<KeyProfile> profiles = all.iterator();
    for (int member = 0; member < shares.length; member++) {
      List<KeyProfile.Fitted> parts = new ArrayList<>();
      while (parts.size() < columns.get(member).size()) {
        parts.add(profiles.next().fit(keys, all));
      }
      combine(member, parts);
      KeyProfile.Fitted own = parts.get(0);
      maxLifts[member] = own.correlation().maxLift();
      for (int other = 0; other < shares.length; other++) {
        lifts[member][other] =
            own.referenced() && other != member
                ? own.correlation().liftAmong(members.get(other))
                : 1;
      }
    }
  }

  static boolean accepts(ColumnEstimate column) {
    return column.values().statistics().hasFrequencies() && !column.values().guessed();
  }

  /** The selectivity among non-NULL rows for the members whose bits are set. */
  double selectivity(int members) {
    System.arraycopy(keys, 0, product, 0, keys.length);
    double spread = 1;
    double largestSpread = 1;
    double mostLift = 1;
    double leastLift = 1;
    for (int rest = members; rest != 0; rest &= rest - 1) {
      int member = Integer.numberOfTrailingZeros(rest);
      multiply(product, shares[member]);
      spread *= spreads[member];
      largestSpread = Math.max(largestSpread, spreads[member]);
      // Two unique keys see the same correlation from both sides, and it must count once.
      double lift = lift(member, members);
      mostLift = Math.max(mostLift, lift);
      leastLift = Math.min(leastLift, lift);
    }
    return sum(product, spread / largestSpread * mostLift * leastLift);
  }

  /** The share of some members' combinations that no cell holds; 0 if their keys are all placed. */
  double unplaced(int members) {
    double share = 0;
    for (int rest = members; rest != 0; rest &= rest - 1) {
      double own = unplaced[Integer.numberOfTrailingZeros(rest)];
      share = own == 0 ? share : share == 0 ? own : share * own;
    }
    return share;
  }

  private double lift(int member, int members) {
    double lift = 1;
    for (int rest = members; rest != 0; rest &= rest - 1) {
      lift *= lifts[member][Integer.numberOfTrailingZeros(rest)];
    }
    return Math.min(maxLifts[member], lift);
  }

  /** A member that is itself the result of joins on this key has the product of their shares. */
  private void combine(int member, List<KeyProfile.Fitted> parts) {
    double[] combined = new double[keys.length];
    Arrays.fill(combined, 1);
    double spread = 1;
    double largestSpread = 1;
    for (KeyProfile.Fitted part : parts) {
      multiply(combined, part.shares());
      spread *= part.spread();
      largestSpread = Math.max(largestSpread, part.spread());
    }
    if (parts.size() > 1) {
      double[] rows = combined.clone();
      multiply(rows, keys);
      double total = Math.max(Double.MIN_NORMAL, sum(rows, spread / largestSpread));
      for (int cell = 0; cell < combined.length; cell++) {
        // Parts without a common key leave zeros, which must not meet an infinite quotient.
        combined[cell] =
            combined[cell] / total * (cell < cells.points() ? 1 : spread / largestSpread);
      }
    }
    shares[member] = combined;
    spreads[member] = largestSpread;
  }

  private double sum(double[] values, double rangeFactor) {
    double points = 0;
    double ranges = 0;
    for (int cell = 0; cell < cells.points(); cell++) {
      points += values[cell];
    }
    for (int cell = cells.points(); cell < values.length; cell++) {
      ranges += values[cell];
    }
    return points + ranges * rangeFactor;
  }

  private static void multiply(double[] values, double[] factors) {
    for (int cell = 0; cell < values.length; cell++) {
      values[cell] *= factors[cell];
    }
  }

  private static List<ColumnEstimate> withPeers(ColumnEstimate member) {
    List<ColumnEstimate> columns = new ArrayList<>(List.of(member));
    columns.addAll(Each.filter(member.peers(), KeyGrid::accepts));
    return columns;
  }

  private static Frequencies frequencies(ColumnEstimate column) {
    return requireNonNull(Frequencies.of(column.values().statistics()));
  }
}
