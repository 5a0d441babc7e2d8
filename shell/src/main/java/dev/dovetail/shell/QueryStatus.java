package dev.dovetail.shell;

import dev.dovetail.exec.Progress;
import dev.dovetail.planner.explain.PlanPrinter;
import dev.dovetail.planner.options.Sizes;
import java.util.Optional;

/** Words for the progress line of a running statement. */
final class QueryStatus {
  private QueryStatus() {}

  static String of(Optional<Progress> running) {
    StringBuilder status = new StringBuilder();
    running.ifPresent(
        progress -> {
          long rows = progress.scannedRows();
          progress
              .totalRows()
              .ifPresent(
                  total ->
                      status
                          .append(
                              ProgressLine.bar(Math.min(1, rows / Math.max(1.0, (double) total))))
                          .append("  "));
          status.append(PlanPrinter.count((double) rows)).append(" rows read  ");
          if (progress.spilledBytes() > 0) {
            status.append(Sizes.format((double) progress.spilledBytes())).append(" spilled  ");
          }
        });
    return status.append("Ctrl-C cancels").toString();
  }
}
