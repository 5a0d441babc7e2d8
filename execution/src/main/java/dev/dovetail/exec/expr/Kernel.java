package dev.dovetail.exec.expr;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Vector;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * A node of a compiled expression: one loop over a batch.
 *
 * <p>Kernels are immutable; what they remember between batches is in the thread's {@link
 * KernelState}. A kernel is never given an empty batch, looks only at the columns that it names,
 * and raises errors only for selected rows, which is what lets CASE and AND guard a division.
 */
abstract class Kernel implements Serializable {
  private static final long serialVersionUID = 1L;

  final ColumnType type;
  final List<Kernel> operands;

  /** The most variable thing that the value depends on. */
  final Dependence dependence;

  /** The columns that the value depends on. */
  final ImmutableBitSet columns;

  /** What a value may depend on, from the least variable to the most. */
  enum Dependence {
    NOTHING,
    /** Parameters, the time of the query, or other things that only generated code knows. */
    QUERY,
    ROW,
    /** Each call may give another value. */
    CALL
  }

  Kernel(ColumnType type, List<Kernel> operands) {
    this(type, operands, Dependence.NOTHING, ImmutableBitSet.of());
  }

  /** Creates a kernel without operands. */
  Kernel(ColumnType type, Dependence dependence, ImmutableBitSet columns) {
    this.type = type;
    this.operands = List.of();
    this.dependence = dependence;
    this.columns = columns;
  }

  /** Creates a kernel that depends on more than its operands do. */
  Kernel(ColumnType type, List<Kernel> operands, Dependence own, ImmutableBitSet ownColumns) {
    this.type = type;
    this.operands = List.copyOf(operands);
    Dependence most = own;
    ImmutableBitSet all = ownColumns;
    for (Kernel operand : operands) {
      most = most.compareTo(operand.dependence) < 0 ? operand.dependence : most;
      all =
          all.isEmpty()
              ? operand.columns
              : all.contains(operand.columns) ? all : all.union(operand.columns);
    }
    this.dependence = most;
    this.columns = all;
  }

  /** Returns a vector whose position {@code i} holds the value for the {@code i}th selected row. */
  abstract Vector evaluate(Batch batch, KernelState state);

  /** Returns the same values as {@link #evaluate}, but in place where they exist already. */
  Operand values(Batch batch, KernelState state) {
    return new Operand(evaluate(batch, state), Selections.orAll(null, batch.size()), batch.size());
  }

  /** Narrows a batch to the rows for which this condition is TRUE. */
  Batch filter(Batch batch, KernelState state) {
    Operand values = values(batch, state);
    int[] passed = state.indexes(batch.size());
    int count = 0;
    // The type of a bare NULL has no longs.
    if (values.vector() instanceof LongVector longs) {
      long[] truth = longs.values();
      int[] rows = values.rows();
      for (int i = 0; i < batch.size(); i++) {
        passed[count] = i;
        count += (int) (truth[rows[i]] & 1);
      }
    }
    return narrow(batch, passed, values.dropNulls(passed, count));
  }

  /** Returns false only if this condition is TRUE for no row whose columns lie within bounds. */
  boolean mayPass(IntFunction<Bounds> bounds, KernelState state) {
    return true;
  }

  /** Returns what is known of this kernel's values, given what is known of the columns. */
  Bounds bounds(IntFunction<Bounds> bounds, KernelState state) {
    return Bounds.UNKNOWN;
  }

  /** Returns whether this kernel or one below it passes a test. A shared one is visited once. */
  final boolean contains(Predicate<Kernel> test) {
    Set<Kernel> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Kernel> pending = new ArrayDeque<>(List.of(this));
    while (!pending.isEmpty()) {
      Kernel next = pending.pop();
      if (test.test(next)) {
        return true;
      }
      for (Kernel operand : next.operands) {
        if (seen.add(operand)) {
          pending.push(operand);
        }
      }
    }
    return false;
  }

  final Kernel operand(int ordinal) {
    return operands.get(ordinal);
  }

  /** Returns those of a batch's rows whose indexes among the selected ones are given, in order. */
  static Batch narrow(Batch batch, int[] indexes, int count) {
    if (count == batch.size()) {
      return batch;
    }
    int[] positions = Arrays.copyOf(indexes, count);
    int[] selection = batch.selection();
    if (selection != null) {
      for (int i = 0; i < count; i++) {
        positions[i] = selection[positions[i]];
      }
    }
    return batch.select(positions, count);
  }

  /** Returns booleans that are TRUE at the given indexes. */
  static Vector truth(int[] indexes, int count, boolean @Nullable [] nulls, int length) {
    long[] truth = new long[length];
    for (int i = 0; i < count; i++) {
      truth[indexes[i]] = 1;
    }
    return new LongVector(truth, nulls, length);
  }
}
