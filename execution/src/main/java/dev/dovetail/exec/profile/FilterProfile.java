package dev.dovetail.exec.profile;

import java.util.concurrent.atomic.AtomicLong;

/** What one runtime filter did on one leaf. */
public final class FilterProfile {
  private final int id;
  private final AtomicLong removedRows = new AtomicLong();
  private final AtomicLong removedRowGroups = new AtomicLong();
  private volatile boolean switchedOff;

  FilterProfile(int id) {
    this.id = id;
  }

  /** The number after RF in a plan. */
  public int id() {
    return id;
  }

  /** The rows that it removed, those of skipped row groups included. */
  public long removedRows() {
    return removedRows.get();
  }

  public long removedRowGroups() {
    return removedRowGroups.get();
  }

  /** Whether it stopped testing rows because it removed too few. */
  public boolean switchedOff() {
    return switchedOff;
  }

  public void addRemovedRows(long rows) {
    removedRows.addAndGet(rows);
  }

  public void addRemovedRowGroup(long rows) {
    removedRowGroups.incrementAndGet();
    addRemovedRows(rows);
  }

  public void switchOff() {
    switchedOff = true;
  }
}
