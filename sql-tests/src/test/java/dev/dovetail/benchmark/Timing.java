package dev.dovetail.benchmark;

import com.google.common.math.Quantiles;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;

/** The median time of a case, planning and fetching included, and its last answer. */
record Timing(double millis, ResultRows answer) {
  /** One run of a case. */
  interface Trial {
    ResultRows run() throws SQLException;
  }

  /**
   * Times rival trials in turns, so that a busy moment of the machine slows them alike. Each runs
   * once beforehand.
   */
  static List<Timing> inTurns(int runs, Trial... trials) throws SQLException {
    alreadyWarm(1, trials);
    return alreadyWarm(runs, trials);
  }

  /** The same without the run beforehand, for long trials whose code has run before. */
  static List<Timing> alreadyWarm(int runs, Trial... trials) throws SQLException {
    double[][] millis = new double[trials.length][runs];
    ResultRows[] answers = new ResultRows[trials.length];
    for (int run = 0; run < runs; run++) {
      for (int i = 0; i < trials.length; i++) {
        long start = System.nanoTime();
        answers[i] = trials[i].run();
        millis[i][run] = (System.nanoTime() - start) / 1e6;
      }
    }
    return IntStream.range(0, trials.length)
        .mapToObj(i -> new Timing(Quantiles.median().compute(millis[i]), answers[i]))
        .toList();
  }
}
