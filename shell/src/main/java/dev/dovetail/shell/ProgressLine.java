package dev.dovetail.shell;

import java.io.PrintStream;
import java.util.Locale;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One line on a terminal that is redrawn while work goes on, and erased when it ends. */
final class ProgressLine implements AutoCloseable {
  /** Quick work shows nothing. */
  private static final long QUIET_MILLIS = 700;

  private static final long REDRAW_MILLIS = 150;
  private static final int BAR_WIDTH = 20;
  private static final String ERASE_LINE = "\r\u001b[K";

  /** Switches wrapping off around the text, since only an unwrapped line can be erased. */
  private static final String UNWRAPPED = "\u001b[?7l%s\u001b[?7h";

  private final PrintStream terminal;
  private final long startNanos = System.nanoTime();
  private @Nullable Timer timer;
  private boolean drawn;

  /** Draws {@code status} and the time that has passed, if {@code visible}. */
  ProgressLine(PrintStream terminal, boolean visible, Supplier<String> status) {
    this.terminal = terminal;
    if (visible) {
      timer = new Timer("dovetail-progress", true);
      TimerTask redraw =
          new TimerTask() {
            @Override
            public void run() {
              draw(status.get());
            }
          };
      timer.schedule(redraw, QUIET_MILLIS, REDRAW_MILLIS);
    }
  }

  static String bar(double fraction) {
    int filled = (int) (fraction * BAR_WIDTH);
    return String.format(
        Locale.ROOT,
        "[%s%s] %3d%%",
        "#".repeat(filled),
        "-".repeat(BAR_WIDTH - filled),
        (int) (100 * fraction));
  }

  double seconds() {
    return (System.nanoTime() - startNanos) / 1e9;
  }

  private synchronized void draw(String status) {
    if (timer != null) {
      terminal.printf(
          Locale.ROOT,
          ERASE_LINE + UNWRAPPED,
          String.format(Locale.ROOT, "%5.1f s  %s", seconds(), status));
      drawn = true;
    }
  }

  @Override
  public synchronized void close() {
    if (timer != null) {
      timer.cancel();
      timer = null;
      terminal.print(drawn ? ERASE_LINE : "");
      terminal.flush();
    }
  }
}
