package dev.dovetail.spark;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.RDDBlockId;

/** SQL functions that show where they run, and that make an executor fail there. */
public final class Probes {
  /** What the functions that wait are waiting for. */
  static volatile CountDownLatch meeting = new CountDownLatch(0);

  private Probes() {}

  /** An aggregate function that only Calcite can run. */
  public static final class Total {
    public long init() {
      return 0;
    }

    public long add(long total, long value) {
      return total + value;
    }

    public long result(long total) {
      return total;
    }
  }

  /** Returns its value; but at the trigger, only once another call has got to its own. */
  public static long meet(long value, long trigger) throws InterruptedException {
    if (value == trigger) {
      meeting.countDown();
      awaitMeeting();
    }
    return value;
  }

  public static long waitInTask(long value, int task) throws InterruptedException {
    if (TaskContext.getPartitionId() == task) {
      awaitMeeting();
    }
    return value;
  }

  private static void awaitMeeting() throws InterruptedException {
    checkState(meeting.await(30, TimeUnit.SECONDS), "Nobody came");
  }

  public static long failInAttempts(long value, long trigger, int attempts) {
    checkState(value != trigger || TaskContext.get().attemptNumber() >= attempts, "As planned");
    return value;
  }

  /** Returns its value; but at the trigger the other tasks' stored rows are lost. */
  public static long loseOthers(long value, long trigger) {
    if (value == trigger) {
      for (int rdd : new JavaSparkContext(OnHostContext.context).getPersistentRDDs().keySet()) {
        for (int task = 0; task < TaskContext.getPartitionId(); task++) {
          SparkEnv.get().blockManager().removeBlock(new RDDBlockId(rdd, task), true);
        }
      }
    }
    return value;
  }

  public static long pid(Long unused) {
    return ProcessHandle.current().pid();
  }

  /** Returns its value; but the first executor to see the trigger ends as if it were killed. */
  public static long dieOnce(long value, long trigger, String markerFile) throws IOException {
    if (value == trigger && !SparkEnv.get().executorId().equals("driver")) {
      try {
        Files.createFile(Path.of(markerFile));
        Runtime.getRuntime().halt(137);
      } catch (FileAlreadyExistsException e) {
        return value;
      }
    }
    return value;
  }
}
