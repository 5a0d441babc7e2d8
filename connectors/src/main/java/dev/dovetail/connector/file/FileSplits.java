package dev.dovetail.connector.file;

import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.cancel.Caller;
import dev.dovetail.exec.table.Split;
import dev.dovetail.exec.table.SplitSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.apache.calcite.DataContext;
import org.jspecify.annotations.Nullable;

/**
 * The splits of a table's files, in order. A file is cut up only if its partition is not ruled out.
 */
public final class FileSplits implements SplitSource {
  /** One file, not yet opened. */
  public interface Part {
    /** Returns the file's splits; or none, if a test rules out what is known of all of it. */
    List<? extends Split> cut(Predicate<Split> skips);
  }

  private final List<? extends Part> files;
  private final Caller caller;
  private final Runnable onClose;
  private final Deque<Split> ready = new ArrayDeque<>();
  private int filesStarted;
  private int splitsInFile;
  private volatile double progress;
  private volatile boolean closed;

  public FileSplits(List<? extends Part> files, DataContext context, Runnable onClose) {
    this.files = files;
    this.caller = Caller.of(context);
    this.onClose = onClose;
  }

  /**
   * Returns the splits of files in folders.
   *
   * @param rows how many a filter is said to have removed, if it skips a file
   * @param cutter gives the splits of a file's own columns
   */
  static FileSplits of(
      List<DataFile> files,
      TableLayout layout,
      DataContext context,
      ToLongFunction<DataFile> rows,
      Function<DataFile, List<? extends Split>> cutter) {
    Map<List<String>, List<Vector>> byFolders = new HashMap<>();
    Function<DataFile, Part> part =
        file ->
            skips -> {
              List<Vector> values =
                  byFolders.computeIfAbsent(
                      file.folders(), folders -> layout.partitioning.values(file));
              if (!values.isEmpty()) {
                Split whole = Split.unopened(rows.applyAsLong(file), column -> Bounds.UNKNOWN);
                if (skips.test(layout.widen(whole, file, values))) {
                  return List.of();
                }
              }
              return cutter.apply(file).stream()
                  .map(split -> layout.widen(split, file, values))
                  .toList();
            };
    return new FileSplits(files.stream().map(part).toList(), context, () -> {});
  }

  @Override
  public @Nullable Split next() {
    return next(split -> false);
  }

  @Override
  public synchronized @Nullable Split next(Predicate<Split> skips) {
    while (!closed && !(ready.isEmpty() && filesStarted == files.size())) {
      if (ready.isEmpty()) {
        start(files.get(filesStarted++), skips);
      }
      Split split = ready.poll();
      progress = (filesStarted - (double) ready.size() / Math.max(splitsInFile, 1)) / files.size();
      if (split != null && !skips.test(split)) {
        return split;
      }
    }
    return null;
  }

  @Override
  public OptionalDouble progress() {
    return OptionalDouble.of(progress);
  }

  @Override
  public void close() {
    closed = true;
    onClose.run();
  }

  private void start(Part file, Predicate<Split> skips) {
    ready.addAll(caller.call(() -> file.cut(skips)));
    splitsInFile = ready.size();
  }
}
