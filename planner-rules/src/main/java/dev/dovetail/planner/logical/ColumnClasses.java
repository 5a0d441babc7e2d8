package dev.dovetail.planner.logical;

import java.util.List;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;

/** Columns that are known to be equal, as a union-find over their numbers. */
public final class ColumnClasses {
  private final int[] parent;

  public ColumnClasses(int columns) {
    parent = new int[columns];
    for (int column = 0; column < columns; column++) {
      parent[column] = column;
    }
  }

  /** The classes that the equalities among some conjuncts make. */
  public static ColumnClasses of(int columns, List<RexNode> conjuncts) {
    ColumnClasses classes = new ColumnClasses(columns);
    for (RexNode conjunct : conjuncts) {
      int[] pair = Expressions.equalColumns(conjunct);
      if (pair != null) {
        classes.merge(pair[0], pair[1]);
      }
    }
    return classes;
  }

  public void merge(int a, int b) {
    int first = classOf(a);
    int second = classOf(b);
    parent[Math.max(first, second)] = Math.min(first, second);
  }

  /** The lowest column that is equal to this one. */
  public int classOf(int column) {
    int current = column;
    while (parent[current] != current) {
      parent[current] = parent[parent[current]];
      current = parent[current];
    }
    return current;
  }

  /** This column and all that are equal to it. */
  public ImmutableBitSet members(int column) {
    int root = classOf(column);
    ImmutableBitSet.Builder members = ImmutableBitSet.builder();
    for (int i = root; i < parent.length; i++) {
      if (classOf(i) == root) {
        members.set(i);
      }
    }
    return members.build();
  }
}
