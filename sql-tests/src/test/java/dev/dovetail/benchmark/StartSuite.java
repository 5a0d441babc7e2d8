package dev.dovetail.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The time of a whole process of the shell. The untimed first run builds whatever is missing. */
final class StartSuite {
  private StartSuite() {}

  static void run(Settings settings, Report report) throws SQLException {
    if (settings.older == null || !Files.exists(settings.older)) {
      throw new Settings.Misuse("Give --older, with a checkout or a dovetail.jar that exists.");
    }
    report.startTable("this, ms", "older, ms");
    report.row(
        "SELECT 1",
        Timing.inTurns(
            settings.runs,
            () -> selectOne(command(settings.checkout)),
            () -> selectOne(command(settings.older))),
        new ResultRows(List.of(List.of("| 1      |"))));
  }

  /** A bare jar is run as the launcher runs one on a class path, but with no class archive. */
  private static List<String> command(Path shell) {
    if (Files.isDirectory(shell)) {
      return List.of(shell.resolve("dovetail").toAbsolutePath().toString());
    }
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:MaxRAMPercentage=60",
        "--enable-native-access=ALL-UNNAMED",
        "-Dsun.misc.unsafe.memory.access=allow",
        "-cp",
        shell.toString(),
        "dev.dovetail.shell.Main");
  }

  /** Returns the lines of the printed table's body. */
  private static ResultRows selectOne(List<String> command) throws SQLException {
    List<String> words = new ArrayList<>(command);
    words.addAll(List.of("-e", "SELECT 1"));
    try {
      Process shell = new ProcessBuilder(words).redirectErrorStream(true).start();
      String printed = new String(shell.getInputStream().readAllBytes(), UTF_8);
      if (shell.onExit().join().exitValue() != 0) {
        throw new SQLException(words + " failed: " + printed);
      }
      return new ResultRows(
          printed
              .lines()
              .filter(line -> line.startsWith("|"))
              .skip(1)
              .map(List::<Object>of)
              .toList());
    } catch (IOException e) {
      throw new SQLException(e);
    }
  }
}
