package dev.dovetail.exec.profile;

import java.util.concurrent.atomic.LongAdder;

/** What one runtime filter did on one leaf. */
public final class FilterProfile {
  private final int id;
  private final LongAdder removedRows = new LongAdder();
  private final LongAdder removedRowGroups = new LongAdder();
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
    return removedRows.sum();
  }

  public long removedRowGroups() {
    return removedRowGroups.sum();
  }

  /** Whether it stopped testing rows because it removed too few. */
  public boolean switchedOff() {
    return switchedOff;
  }

  public void addRemovedRows(long rows) {
    removedRows.add(rows);
  }

  public void addRemovedRowGroup(long rows) {
    removedRowGroups.increment();
    addRemovedRows(rows);
  }

  public void switchOff() {
    switchedOff = true;
  }
}
