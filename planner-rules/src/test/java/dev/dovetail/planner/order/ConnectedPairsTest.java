package dev.dovetail.planner.order;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Compares the enumeration with trying every pair of sets. */
class ConnectedPairsTest {
  @Test
  void listsEachPairOnceAndAfterItsParts() {
    Random random = new Random(1);
    for (int round = 0; round < 300; round++) {
      long[] edges = new long[2 + random.nextInt(7)];
      double density = random.nextDouble();
      for (int i = 0; i < edges.length; i++) {
        for (int j = 0; j < i; j++) {
          if (random.nextDouble() < density) {
            connect(edges, i, j);
          }
        }
      }
      List<List<Long>> pairs = list(edges);
      assertThat(pairs.size(), is(Set.copyOf(pairs).size()));
      assertThat(Set.copyOf(pairs), is(allPairs(edges)));
      Set<Long> used = new HashSet<>();
      for (List<Long> pair : pairs) {
        assertThat(used, not(hasItem(pair.get(0) | pair.get(1))));
        used.addAll(pair);
      }
    }
  }

  @Test
  void usesAllSixtyFourBits() {
    long[] chain = new long[64];
    for (int i = 1; i < chain.length; i++) {
      connect(chain, i - 1, i);
    }
    assertThat(list(chain), hasSize((64 * 64 * 64 - 64) / 6));
  }

  private static void connect(long[] edges, int a, int b) {
    edges[a] |= 1L << b;
    edges[b] |= 1L << a;
  }

  private static List<List<Long>> list(long[] edges) {
    List<List<Long>> pairs = new ArrayList<>();
    ConnectedPairs.visit(
        edges,
        new ConnectedPairs.Visitor() {
          @Override
          public boolean wants(long set) {
            return true;
          }

          @Override
          public boolean pair(long first, long second) {
            return pairs.add(List.of(first, second));
          }
        });
    return pairs;
  }

  private static Set<List<Long>> allPairs(long[] edges) {
    Set<List<Long>> pairs = new HashSet<>();
    for (long a = 1; a < 1L << edges.length; a++) {
      for (long b = 1; b < 1L << edges.length; b++) {
        if ((a & b) == 0
            && Long.lowestOneBit(a) < Long.lowestOneBit(b)
            && isConnected(edges, a)
            && isConnected(edges, b)
            && isConnected(edges, a | b)) {
          pairs.add(List.of(a, b));
        }
      }
    }
    return pairs;
  }

  private static boolean isConnected(long[] edges, long set) {
    long reached = Long.lowestOneBit(set);
    for (int step = 0; step < edges.length * edges.length; step++) {
      int vertex = step % edges.length;
      reached |= (reached >> vertex & 1) == 0 ? 0 : edges[vertex] & set;
    }
    return reached == set;
  }
}
