package dev.dovetail.estimate;

import static java.util.Objects.requireNonNull;

import dev.dovetail.collect.Each;
import dev.dovetail.collect.UnionFind;
import dev.dovetail.stats.RowSample;
import dev.dovetail.stats.SampleJoin;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Corrects joins on several columns, whose selectivities must not simply be multiplied.
 *
 * <p>{@code l_partkey = ps_partkey AND l_suppkey = ps_suppkey} allows two billion combinations, but
 * {@code partsupp} has only 800,000 rows. So the larger table is taken to refer to the smaller,
 * whose rows then cap the combinations, unless only the larger has these columns as a key, or it
 * has more values in one of them. Where both tables have samples, joining those tests the
 * assumption: it fails for sales and their returns, and for two tables that merely share a customer
 * and an item.
 *
 * <p>Three inputs on one composite key make three pairs, but need two corrections. So a set of
 * inputs gets those of a maximum spanning forest, whose total does not depend on how ties fall.
 */
final class CompositeKeys {
  /** How far from expectation the samples' matches must be to count, in standard deviations. */
  private static final double SIGNIFICANT_DEVIATIONS = 3;

  /** Counts of distinct values are estimates, so a table with this share of them may have all. */
  private static final double MIN_REFERRED_SHARE = 0.8;

  /** Two inputs, and the logarithm of how much more their join keeps than independence says. */
  private record Pair(int first, int second, double logCorrection) {}

  /** A class that two inputs share, and their places in it. */
  private record Shared(KeyClass keyClass, int first, int second) {}

  /** One input's column in one class. */
  private record Member(ColumnEstimate column, double domain) {
    static Member of(KeyClass keyClass, int member) {
      return new Member(keyClass.keys().get(member).column(), keyClass.domain(member));
    }
  }

  private final Pair[] pairs;

  CompositeKeys(KeyClass[] classes, int[][] memberships) {
    List<Pair> found = new ArrayList<>();
    for (int input = 0; input < memberships.length; input++) {
      for (Map.Entry<Integer, List<Shared>> later :
          sharedWithLater(classes, memberships, input).entrySet()) {
        if (later.getValue().size() > 1) {
          found.add(new Pair(input, later.getKey(), logCorrection(later.getValue())));
        }
      }
    }
    found.sort((a, b) -> Double.compare(b.logCorrection, a.logCorrection));
    pairs = found.toArray(new Pair[0]);
  }

  double logCorrection(BitSet inputs) {
    if (pairs.length == 0) {
      return 0;
    }
    UnionFind forest = new UnionFind(inputs.length());
    double sum = 0;
    for (Pair pair : pairs) {
      if (inputs.get(pair.first)
          && inputs.get(pair.second)
          && forest.merge(pair.first, pair.second)) {
        sum += pair.logCorrection;
      }
    }
    return sum;
  }

  private static Map<Integer, List<Shared>> sharedWithLater(
      KeyClass[] classes, int[][] memberships, int input) {
    Map<Integer, List<Shared>> shared = new TreeMap<>();
    int[] own = memberships[input];
    for (int i = 0; own.length > 2 && i < own.length; i += 2) {
      KeyClass keyClass = classes[own[i]];
      for (int other = own[i + 1] + 1; other < keyClass.keys().size(); other++) {
        shared
            .computeIfAbsent(keyClass.keys().get(other).input(), unused -> new ArrayList<>())
            .add(new Shared(keyClass, own[i + 1], other));
      }
    }
    return shared;
  }

  private static double logCorrection(List<Shared> shared) {
    List<Member> first = Each.map(shared, key -> Member.of(key.keyClass, key.first));
    List<Member> second = Each.map(shared, key -> Member.of(key.keyClass, key.second));
    double independent = 0;
    double strongest = 0;
    for (int i = 0; i < shared.size(); i++) {
      double logDomain = JoinEstimator.log(Math.max(first.get(i).domain, second.get(i).domain));
      independent += logDomain;
      strongest = Math.max(strongest, logDomain);
    }
    double correction;
    if (isSampledTogether(first) && isSampledTogether(second)) {
      correction = logMeasured(first, second);
      for (int i = 0; i < shared.size(); i++) {
        correction -= logMeasured(first.subList(i, i + 1), second.subList(i, i + 1));
      }
    } else {
      correction = independent - JoinEstimator.log(jointDomain(first, second));
    }
    // Several equalities never keep more than the strongest of them.
    return Math.max(0, Math.min(correction, independent - strongest));
  }

  private static boolean isSampledTogether(List<Member> side) {
    Origin origin = side.get(0).column.origin();
    return Each.all(
        side,
        member ->
            member.column.origin() == origin
                && member.column.ordinal() != ColumnEstimate.UNSAMPLED);
  }

  /** The log selectivity of joining the two unfiltered tables on these columns. */
  private static double logMeasured(List<Member> first, List<Member> second) {
    double expected = 1 / jointDomain(unfiltered(first), unfiltered(second));
    SampleJoin join =
        SampleJoin.of(sample(first), ordinals(first), sample(second), ordinals(second));
    double pairs = (double) join.leftRows() * join.rightRows();
    // In a self-join, and in tables stored in step, both samples hold the same rows. So one match
    // for each row may be no matter of chance, and is believed only as far as it was expected.
    double suspect = Math.min((double) join.matches(), Math.min(join.leftRows(), join.rightRows()));
    double matches = join.matches() - suspect + Math.min(suspect, pairs * expected);
    boolean byChance =
        Math.abs(matches - pairs * expected)
            <= SIGNIFICANT_DEVIATIONS * Math.sqrt(pairs * expected);
    return JoinEstimator.log(byChance ? expected : (matches + 1) / (pairs + 1 / expected));
  }

  private static List<Member> unfiltered(List<Member> side) {
    return Each.map(
        side,
        member ->
            new Member(
                member.column,
                member.column.values().statistics().distinctValues().orElse(member.domain)));
  }

  private static RowSample sample(List<Member> side) {
    return requireNonNull(side.get(0).column.origin()).sample();
  }

  private static List<Integer> ordinals(List<Member> side) {
    return Each.map(side, member -> member.column.ordinal());
  }

  /** How many combinations of keys the two sides draw on. */
  private static double jointDomain(List<Member> first, List<Member> second) {
    double possible = 1;
    double strongest = 1;
    for (int i = 0; i < first.size(); i++) {
      double domain = Math.max(first.get(i).domain, second.get(i).domain);
      possible = Math.min(possible * domain, Double.MAX_VALUE);
      strongest = Math.max(strongest, domain);
    }
    double referred =
        isOfOneScan(first) && isOfOneScan(second)
            ? Math.min(mostCombinations(first), mostCombinations(second))
            : Math.max(mostCombinations(first), mostCombinations(second));
    double ranked = Math.min(rankedRows(first), rankedRows(second));
    if (Double.isFinite(ranked)) {
      referred = ranked;
    } else if (isKey(first) != isKey(second)) {
      referred = mostCombinations(isKey(first) ? first : second);
    } else if (isOfOneScan(first)
        && isOfOneScan(second)
        && lacksValuesOf(first, second) != lacksValuesOf(second, first)) {
      referred = mostCombinations(lacksValuesOf(first, second) ? second : first);
    }
    return Math.max(strongest, Math.min(possible, referred));
  }

  /** A table that has fewer values than another, in some column, is not what that refers to. */
  private static boolean lacksValuesOf(List<Member> side, List<Member> other) {
    for (int i = 0; i < side.size(); i++) {
      OptionalDouble own = side.get(i).column.values().statistics().distinctValues();
      double theirs = other.get(i).column.values().statistics().distinctValues().orElse(0);
      if (own.isPresent() && own.getAsDouble() < MIN_REFERRED_SHARE * theirs) {
        return true;
      }
    }
    return false;
  }

  /** A rank and its partition are a key of the ranked rows, whichever tables they come from. */
  private static double rankedRows(List<Member> side) {
    double rows = Double.POSITIVE_INFINITY;
    for (Member member : side) {
      Origin origin = member.column.origin();
      rows = origin != null && origin.isRank() ? Math.min(rows, origin.tableRows()) : rows;
    }
    return rows;
  }

  private static boolean isKey(List<Member> side) {
    Origin origin = side.get(0).column.origin();
    return origin != null
        && Each.all(side, member -> member.column.origin() == origin)
        && origin.isKey(Each.map(side, member -> member.column.tableColumn()));
  }

  /** Columns that meet only in a join refer to nothing together, unless equal to some that do. */
  private static boolean isOfOneScan(List<Member> side) {
    List<@Nullable Origin> shared = scans(side.get(0).column);
    side.forEach(member -> shared.retainAll(scans(member.column)));
    return !shared.isEmpty();
  }

  private static List<@Nullable Origin> scans(ColumnEstimate column) {
    List<@Nullable Origin> scans = new ArrayList<>();
    scans.add(column.origin());
    column.peers().forEach(peer -> scans.add(peer.origin()));
    return scans;
  }

  /** Columns of one table have no more combinations than it has rows. */
  private static double mostCombinations(List<Member> side) {
    Map<@Nullable Origin, List<Member>> byScan = new LinkedHashMap<>();
    for (Member member : side) {
      byScan.computeIfAbsent(member.column.origin(), unused -> new ArrayList<>()).add(member);
    }
    double combinations = 1;
    for (List<Member> members : byScan.values()) {
      ColumnEstimate column = members.get(0).column;
      double rows = column.origin() == null ? column.population() : column.origin().tableRows();
      combinations *= Math.max(1, members.size() == 1 ? members.get(0).domain : rows);
    }
    return combinations;
  }
}
