package dev.dovetail.spark;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.SparkEnv;

/** SQL functions that show where they run, and that make an executor fail there. */
public final class Probes {
  private Probes() {}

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
