package dev.dovetail.exec.table;

import java.util.List;

/** Helps a table to cut itself into {@link ColumnarTable#shares}. */
public final class Shares {
  private Shares() {}

  /** Returns run {@code index} of a list that is cut into {@code count} nearly equal runs. */
  public static <T> List<T> run(List<T> all, int index, int count) {
    long size = all.size();
    return all.subList((int) (size * index / count), (int) (size * (index + 1) / count));
  }
}
