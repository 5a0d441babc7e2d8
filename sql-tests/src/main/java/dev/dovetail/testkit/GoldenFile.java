package dev.dovetail.testkit;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Compares text with a checked-in file or, when recording, replaces the file. */
final class GoldenFile {
  /** The system property that turns comparing into recording. */
  static final String RECORD = "dovetail.record";

  /** Enough to show which join a changed line belongs to. */
  private static final int CONTEXT_LINES = 8;

  private GoldenFile() {}

  /** What is wrong, if the text differs from the file by more than line endings. */
  static Optional<String> check(Path file, String actual) {
    try {
      List<String> lines = actual.lines().toList();
      boolean exists = Files.exists(file);
      List<String> recorded = exists ? Files.readAllLines(file) : List.of();
      if (exists && recorded.equals(lines)) {
        return Optional.empty();
      }
      if (Boolean.getBoolean(RECORD)) {
        Files.createDirectories(file.toAbsolutePath().getParent());
        Files.writeString(file, String.join("\n", lines) + "\n");
        return Optional.empty();
      }
      List<String> diff =
          UnifiedDiffUtils.generateUnifiedDiff(
              "recorded", "actual", recorded, DiffUtils.diff(recorded, lines), CONTEXT_LINES);
      return Optional.of(
          "%s %s. To accept what follows, run again with -D%s=true.\n%s"
              .formatted(
                  file,
                  exists ? "has other plans or results" : "does not exist",
                  RECORD,
                  String.join("\n", diff)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
