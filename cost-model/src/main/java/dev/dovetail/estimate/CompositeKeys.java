package dev.dovetail.estimate;

import dev.dovetail.stats.RowSample;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Corrects joins on several columns, whose selectivities must not simply be multiplied.
 *
 * <p>{@code l_partkey = ps_partkey AND l_suppkey = ps_suppkey} allows two billion combinations, but
 * {@code partsupp} has only 800,000 rows. Each side's number of combinations is capped by its
 * table's rows. If both caps bite, the larger table is taken to refer to the smaller, unless its
 * sample shows too few duplicates for that: then it holds the key, as sales do for their returns.
 *
 * <p>Three inputs on one composite key make three pairs, but need two corrections. So a set of
 * inputs gets those of a maximum spanning forest, whose total does not depend on how ties fall.
 */
final class CompositeKeys {
  /** Two inputs, and the logarithm of how much more their join keeps than independence says. */
  private record Pair(int first, int second, double logCorrection) {}

  /** A class that two inputs share, and their places in it. */
  private record Shared(KeyClass keyClass, int first, int second) {}

  private final Pair[] pairs;
  private final int[] parents;

  CompositeKeys(KeyClass[] classes, int[][] memberships) {
    List<Pair> found = new ArrayList<>();
    for (int input = 0; input < memberships.length; input++) {
      int first = input;
      sharedWithLater(classes, memberships, first)
          .forEach(
              (second, shared) -> {
                if (shared.size() > 1) {
                  found.add(new Pair(first, second, logCorrection(shared)));
                }
              });
    }
    found.sort(Comparator.comparingDouble(Pair::logCorrection).reversed());
    pairs = found.toArray(Pair[]::new);
    parents = new int[memberships.length];
  }

  double logCorrection(BitSet inputs) {
    if (pairs.length == 0) {
      return 0;
    }
    for (int input = inputs.nextSetBit(0); input >= 0; input = inputs.nextSetBit(input + 1)) {
      parents[input] = input;
    }
    double sum = 0;
    for (Pair pair : pairs) {
      if (inputs.get(pair.first)
          && inputs.get(pair.second)
          && root(pair.first) != root(pair.second)) {
        parents[root(pair.first)] = root(pair.second);
        sum += pair.logCorrection;
      }
    }
    return sum;
  }

  private int root(int input) {
    int root = input;
    while (parents[root] != root) {
      parents[root] = parents[parents[root]];
      root = parents[root];
    }
    return root;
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
    double independent = 0;
    double strongest = 0;
    Side first = new Side();
    Side second = new Side();
    for (Shared key : shared) {
      double logDomain =
          JoinEstimator.log(
              Math.max(key.keyClass.domain(key.first), key.keyClass.domain(key.second)));
      independent += logDomain;
      strongest = Math.max(strongest, logDomain);
      first.add(key.keyClass, key.first);
      second.add(key.keyClass, key.second);
    }
    double fewer = Math.min(first.combinations(), second.combinations());
    double joint = Math.max(first.combinationsBeside(fewer), second.combinationsBeside(fewer));
    return Math.max(0, independent - Math.max(strongest, JoinEstimator.log(joint)));
  }

  /** One input's columns of a composite key. */
  private static final class Side {
    private final List<ColumnEstimate> columns = new ArrayList<>();
    private final Map<Object, Double> combinationsByScan = new LinkedHashMap<>();
    private boolean capped;

    void add(KeyClass keyClass, int member) {
      ColumnEstimate column = keyClass.keys().get(member).column();
      columns.add(column);
      Origin origin = column.origin();
      double most = origin == null ? column.population() : origin.tableRows();
      Object scan = origin == null ? this : origin;
      double product = combinationsByScan.getOrDefault(scan, 1.0) * keyClass.domain(member);
      capped |= product > most;
      combinationsByScan.put(scan, Math.max(1, Math.min(product, most)));
    }

    double combinations() {
      return combinationsByScan.values().stream()
          .reduce(1.0, (a, b) -> Math.min(a * b, Double.MAX_VALUE));
    }

    /** The number of combinations, given that the side with fewer has {@code fewer}. */
    double combinationsBeside(double fewer) {
      Origin origin = columns.get(0).origin();
      if (!capped || combinations() <= fewer) {
        return combinations();
      }
      if (origin == null
          || columns.stream()
              .anyMatch(column -> column.origin() != origin || column.sample() == null)) {
        return fewer;
      }
      RowSample sample = origin.sample();
      double tried = sample.size() * (sample.size() - 1.0) / 2;
      double duplicates =
          sample.equalPairs(columns.stream().map(ColumnEstimate::ordinal).sorted().toList());
      return Math.max(fewer, 1 / (1 / combinations() + (duplicates + 1) / (tried + fewer)));
    }
  }
}
