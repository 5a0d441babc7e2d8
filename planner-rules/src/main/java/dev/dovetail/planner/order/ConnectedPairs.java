package dev.dovetail.planner.order;

/**
 * Lists, for a graph of up to 64 vertices, each pair of disjoint, connected sets that an edge
 * joins: once, and only after all the pairs that make up either set.
 *
 * <p>This is the enumeration of Moerkotte and Neumann (2008), "Dynamic programming strikes back",
 * for simple edges. A set grows from its lowest vertex by subsets of its neighbours, and vertices
 * that have been offered once are excluded further down. A predicate over more than two leaves is
 * an edge between each two of them, which lists some pairs too many; the visitor refuses those.
 */
final class ConnectedPairs {
  static final int MAX_VERTICES = Long.SIZE;

  /** Receives the pairs, as bit masks. */
  interface Visitor {
    /** Whether to list the partners of a set. */
    boolean wants(long set);

    /** Takes a pair whose first set has the lowest vertex. Returns false to stop. */
    boolean pair(long first, long second);
  }

  private final long[] edges;
  private final Visitor visitor;

  private ConnectedPairs(long[] edges, Visitor visitor) {
    this.edges = edges;
    this.visitor = visitor;
  }

  /**
   * Lists the pairs, and returns false if the visitor stopped it.
   *
   * @param edges for each vertex, its neighbours
   */
  static boolean visit(long[] edges, Visitor visitor) {
    ConnectedPairs pairs = new ConnectedPairs(edges, visitor);
    for (int vertex = edges.length - 1; vertex >= 0; vertex--) {
      long start = 1L << vertex;
      if (!pairs.partners(start) || !pairs.grow(0, start, upTo(start))) {
        return false;
      }
    }
    return true;
  }

  /** Grows a set: as a first set if {@code first} is 0, or else as a partner of {@code first}. */
  private boolean grow(long first, long set, long excluded) {
    long frontier = neighbours(set) & ~excluded;
    for (long added = frontier & -frontier; added != 0; added = (added - frontier) & frontier) {
      if (!(first == 0 ? partners(set | added) : visitor.pair(first, set | added))) {
        return false;
      }
    }
    for (long added = frontier & -frontier; added != 0; added = (added - frontier) & frontier) {
      if (!grow(first, set | added, excluded | frontier)) {
        return false;
      }
    }
    return true;
  }

  private boolean partners(long first) {
    if (!visitor.wants(first)) {
      return true;
    }
    long excluded = first | upTo(Long.lowestOneBit(first));
    long frontier = neighbours(first) & ~excluded;
    for (long rest = frontier; rest != 0; rest ^= Long.highestOneBit(rest)) {
      long start = Long.highestOneBit(rest);
      if (!visitor.pair(first, start) || !grow(first, start, excluded | rest)) {
        return false;
      }
    }
    return true;
  }

  private long neighbours(long set) {
    long found = 0;
    for (long rest = set; rest != 0; rest &= rest - 1) {
      found |= edges[Long.numberOfTrailingZeros(rest)];
    }
    return found;
  }

  private static long upTo(long vertex) {
    return vertex | (vertex - 1);
  }
}
