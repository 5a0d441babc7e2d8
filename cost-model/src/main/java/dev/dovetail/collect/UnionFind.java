package dev.dovetail.collect;

import org.apache.calcite.util.ImmutableBitSet;

/** The numbers from 0 up to a limit, in classes that can be merged. Each starts in its own. */
public final class UnionFind {
  private final int[] parent;

  public UnionFind(int size) {
    parent = new int[size];
    for (int member = 0; member < size; member++) {
      parent[member] = member;
    }
  }

  /** Returns whether the two were in different classes. */
  public boolean merge(int a, int b) {
    int first = classOf(a);
    int second = classOf(b);
    parent[Math.max(first, second)] = Math.min(first, second);
    return first != second;
  }

  /** The lowest member of a number's class. */
  public int classOf(int member) {
    int current = member;
    while (parent[current] != current) {
      parent[current] = parent[parent[current]];
      current = parent[current];
    }
    return current;
  }

  /** All members of a number's class. */
  public ImmutableBitSet members(int member) {
    int root = classOf(member);
    ImmutableBitSet.Builder members = ImmutableBitSet.builder();
    for (int i = root; i < parent.length; i++) {
      if (classOf(i) == root) {
        members.set(i);
      }
    }
    return members.build();
  }
}
