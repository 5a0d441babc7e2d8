package dev.dovetail.estimate;

import static java.util.Objects.requireNonNull;

import dev.dovetail.estimate.Frequencies.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Joins the members of a class of keys value by value.
 *
 * <p>The selectivity of {@code a.k = b.k = c.k} is the sum, over all keys, of the product of the
 * key's share of each input. With skew a few keys make up nearly all of it, which distinct counts
 * cannot show. So each member is a vector of shares over the {@link KeyCells}: of that one value in
 * a point, and of the average value in a range. Filters tilt the vector ({@link FilterTilt}).
 *
 * <p>Averages hide that keys in a range differ, and that a key which is frequent in one table tends
 * to be so in the next. A member's <i>spread</i> is its second moment in the ranges over the
 * squared mean, absent keys included. If all members were frequent on the same keys, the product of
 * averages would be too low by the product of all spreads but the largest; if they were unrelated,
 * it would be right. How far their common values coincide says where between the two they are.
 */
final class KeyGrid {
  /** The least and the most relatedness that is believed of two different columns. */
  private static final double MIN_RELATEDNESS = 0.25;

  private static final double MAX_RELATEDNESS = 0.75;

  /** A unique column with this share of the class's largest domain is taken to be referred to. */
  private static final double REFERENCED_SHARE = 0.9;

  private final KeyCells cells;

  /** How many different keys each cell holds. */
  private final double[] keys;

  private final double[][] shares;

  /** Each member's spread, raised to its relatedness. */
  private final double[] spreads;

  private final double[] product;

  KeyGrid(List<ColumnEstimate> members) {
    List<List<Profile>> grouped = new ArrayList<>();
    List<ColumnEstimate> columns = new ArrayList<>();
    for (ColumnEstimate member : members) {
      columns.addAll(withPeers(member));
    }
    cells = new KeyCells(columns.stream().map(KeyGrid::frequencies).toList());
    for (ColumnEstimate member : members) {
      grouped.add(withPeers(member).stream().map(Profile::new).toList());
    }
    List<Profile> profiles = grouped.stream().flatMap(List::stream).toList();
    keys = new double[cells.size()];
    Arrays.fill(keys, 0, cells.points(), 1);
    for (Profile profile : profiles) {
      for (int cell = cells.points(); cell < keys.length; cell++) {
        keys[cell] = Math.max(keys[cell], profile.distinct[cell]);
      }
    }
    shares = new double[members.size()][];
    spreads = new double[members.size()];
    product = new double[keys.length];
    for (int member = 0; member < shares.length; member++) {
      combine(member, grouped.get(member), profiles);
    }
  }

  /** The selectivity among non-NULL rows for the members whose bits are set. */
  double selectivity(int members) {
    System.arraycopy(keys, 0, product, 0, keys.length);
    double spread = 1;
    double largestSpread = 1;
    for (int rest = members; rest != 0; rest &= rest - 1) {
      int member = Integer.numberOfTrailingZeros(rest);
      multiply(product, shares[member]);
      spread *= spreads[member];
      largestSpread = Math.max(largestSpread, spreads[member]);
    }
    return sum(product, spread / largestSpread);
  }

  /** A member that is itself the result of joins on this key has the product of their shares. */
  private void combine(int member, List<Profile> parts, List<Profile> all) {
    double[] combined = new double[keys.length];
    Arrays.fill(combined, 1);
    double spread = 1;
    double largestSpread = 1;
    for (Profile part : parts) {
      double own = StrictMath.pow(part.spread(), part.relatedness(all));
      multiply(combined, part.shares(own, all));
      spread *= own;
      largestSpread = Math.max(largestSpread, own);
    }
    if (parts.size() > 1) {
      double[] rows = combined.clone();
      multiply(rows, keys);
      double total = Math.max(Double.MIN_NORMAL, sum(rows, spread / largestSpread));
      for (int cell = 0; cell < combined.length; cell++) {
        combined[cell] *= (cell < cells.points() ? 1 : spread / largestSpread) / total;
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
    member.peers().stream()
        .filter(peer -> peer.values().statistics().hasFrequencies())
        .forEach(columns::add);
    return columns;
  }

  private static Frequencies frequencies(ColumnEstimate column) {
    return requireNonNull(Frequencies.of(column.values().statistics()));
  }

  /** One column's statistics, laid over the cells. */
  private final class Profile {
    private final ColumnEstimate column;
    private final Frequencies frequencies;

    /** The share of rows in each cell; 0 for a point that is not among the common values. */
    private final double[] fractions = new double[cells.size()];

    private final double[] distinct = new double[cells.size()];
    private double leastCommon = 1;

    Profile(ColumnEstimate column) {
      this.column = column;
      frequencies = frequencies(column);
      for (int cell = 0, next = 0;
          next < frequencies.commonCount() && cell < cells.points();
          cell++) {
        if (cells.point(cell).compareTo(frequencies.commonValue(next)) == 0) {
          fractions[cell] = frequencies.commonFraction(next++);
          leastCommon = Math.min(leastCommon, fractions[cell]);
        }
      }
      cells.spread(frequencies.spans(), fractions, distinct);
    }

    double domain() {
      return column.values().statistics().distinctValues().orElse(1);
    }

    double spread() {
      double sparseness = 0;
      for (int cell = cells.points(); cell < keys.length; cell++) {
        if (distinct[cell] > 0) {
          sparseness += fractions[cell] * distinct[cell] / keys[cell];
        }
      }
      double skew = 0;
      for (Span span : frequencies.spans()) {
        skew += span.fraction() * span.skew();
      }
      return sparseness > 0 ? Math.max(1, skew / sparseness) : 1;
    }

    /** From 0 to 1: how far this column's frequent keys are the other members' too. */
    double relatedness(List<Profile> all) {
      double most = MIN_RELATEDNESS;
      for (Profile other : all) {
        if (other != this && other.frequencies == frequencies) {
          return 1;
        }
        int possible = Math.min(frequencies.commonCount(), other.frequencies.commonCount());
        if (other != this && possible > 0) {
          double both = 0;
          for (int cell = 0; cell < cells.points(); cell++) {
            both += fractions[cell] > 0 && other.fractions[cell] > 0 ? 1 : 0;
          }
          most = Math.max(most, Math.min(MAX_RELATEDNESS, Math.sqrt(both / possible)));
        }
      }
      return most;
    }

    /** The share of the input's rows that one key of each cell has. */
    double[] shares(double spread, List<Profile> all) {
      double largest = all.stream().mapToDouble(Profile::domain).max().orElse(1);
      Origin origin = column.origin();
      double tableRows = origin == null ? column.population() : origin.tableRows();
      boolean referenced = domain() >= REFERENCED_SHARE * Math.max(largest, tableRows);
      double[] perKey = fractions.clone();
      for (int cell = cells.points(); cell < keys.length; cell++) {
        // What is referred to has every key that the others have, however its buckets are cut.
        perKey[cell] =
            distinct[cell] == 0 ? 0 : fractions[cell] / (referenced ? distinct[cell] : keys[cell]);
      }
      double[] rows = fractions.clone();
      for (int cell = 0; cell < cells.points(); cell++) {
        int range = fractions[cell] > 0 ? -1 : cells.rangeOf(cells.point(cell));
        if (range >= 0) {
          // A key that is common elsewhere is probably above the average here.
          perKey[cell] = Math.min(leastCommon, perKey[range] * (referenced ? 1 : spread));
          rows[cell] = Math.min(perKey[cell], rows[range]);
          rows[range] -= rows[cell];
        }
      }
      for (int cell = cells.points(); cell < keys.length; cell++) {
        perKey[cell] *= fractions[cell] > 0 ? rows[cell] / fractions[cell] : 0;
      }
      multiply(perKey, FilterTilt.of(column, cells, rows, referenced));
      return perKey;
    }
  }
}
