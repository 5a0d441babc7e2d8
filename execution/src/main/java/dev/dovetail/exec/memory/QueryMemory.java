package dev.dovetail.exec.memory;

import dev.dovetail.exec.cancel.StopCheck;
import java.util.function.LongConsumer;

/** One query's share of the budget. Closing it returns whatever its operators still hold. */
public final class QueryMemory implements AutoCloseable {
  /** What an operator may always have, so that a full budget does not make small queries spill. */
  private static final long GUARANTEED_BYTES = 1 << 20;

  private final MemoryBudget budget;
  private final long limit;
  private long held;
  private long peak;
  private long turn;
  private boolean closed;

  QueryMemory(MemoryBudget budget, long limit) {
    this.budget = budget;
    this.limit = limit;
  }

  /** An empty reservation that reports each change of its size to {@code observer}. */
  public Reservation reserve(LongConsumer observer) {
    return new Reservation(this, observer);
  }

  /**
   * Takes bytes, until this is closed, for brief work that can neither spill nor do with less.
   * Where many statements have such work at once, this one waits for its turn. So the work must not
   * itself wait for another statement, and a query takes one turn only.
   */
  public void awaitTurn(long bytes) {
    StopCheck.await(() -> budget.tryTakeTurn(bytes));
    synchronized (this) {
      turn = bytes;
      add(bytes);
    }
  }

  public synchronized long peakBytes() {
    return peak;
  }

  /**
   * The most that an operator which holds {@code own} bytes may hold. It leaves a quarter of what
   * the others have left, for the operators that start after it.
   */
  synchronized long allowance(long own) {
    long free = Math.min(limit - held, budget.available(held));
    return Math.max((own + free) / 4 * 3, Math.min(GUARANTEED_BYTES, limit / 8));
  }

  void makeRoomFor(long bytes) {
    if (bytes < limit) {
      budget.makeRoomFor(bytes);
    }
  }

  synchronized void add(long bytes) {
    if (!closed) {
      budget.update(held, held + bytes);
      held += bytes;
      peak = Math.max(peak, held);
    }
  }

  @Override
  public synchronized void close() {
    add(-held);
    if (!closed) {
      budget.closed(turn);
    }
    closed = true;
  }
}
