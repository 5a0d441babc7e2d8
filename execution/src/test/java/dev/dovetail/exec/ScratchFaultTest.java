package dev.dovetail.exec;

import static dev.dovetail.exec.Fixture.lines;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThanOrEqualTo;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.spill.Chunk;
import dev.dovetail.exec.spill.Scratch;
import dev.dovetail.exec.spill.SpillException;
import dev.dovetail.exec.spill.SpillFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A disk that fails gives one clear error, and leaves nothing behind. */
class ScratchFaultTest {
  private static final String JOIN = "SELECT COUNT(a.s), MAX(b.s) FROM t a JOIN t b ON a.k = b.k";

  private final Fixture fixture = new Fixture().with("t", 40_000, i -> i);
  private final List<FileChannel> files = new CopyOnWriteArrayList<>();

  @TempDir Path folder;

  static List<String> spillingQueries() {
    return List.of(JOIN, "SELECT s, COUNT(*) FROM t GROUP BY s", "SELECT s FROM t ORDER BY s");
  }

  @AfterEach
  void nothingIsLeft() {
    fixture.assertAllFreed();
    assertThat(files.stream().filter(FileChannel::isOpen).toList(), empty());
  }

  @Test
  void aSpillLeavesNoFile() throws IOException {
    Path scratch = folder.resolve("made/on/demand");
    QueryRun run = fixture.start(JOIN, Scratch.in(scratch, Long.MAX_VALUE), "MEM_LIMIT", "512k");
    assertThat(lines(run), is(List.of("[40000, row-9999]")));
    assertThat(run.progress().spilledBytes(), greaterThan(0L));
    assertThat(run.profile().peakMemoryBytes(), lessThanOrEqualTo(512L << 10));
    try (Stream<Path> left = Files.list(scratch)) {
      assertThat(left.toList(), empty());
    }
  }

  @Test
  void aFileInUseHasNoNameForAKilledProcessToLeave() throws IOException {
    assumeTrue(folder.getFileSystem().supportedFileAttributeViews().contains("posix"));
    try (SpillFile file = Scratch.in(folder, Long.MAX_VALUE).newFile(bytes -> {})) {
      Chunk chunk = file.write(new Batch(new Vector[] {LongVector.of(1, 2, 3)}, 3), 0);
      try (Stream<Path> names = Files.list(folder)) {
        assertThat(names.toList(), empty());
      }
      assertThat(chunk.read().batch().size(), is(3));
    }
  }

  @ParameterizedTest
  @MethodSource("spillingQueries")
  void scratchLimitHolds(String sql) {
    assertThat(
        failure(sql, Scratch.in(folder, 0)), containsString("SCRATCH_LIMIT=0 forbids spilling"));
    assertThat(
        failure(sql, Scratch.in(folder, 100 << 10)),
        containsString("exceeds SCRATCH_LIMIT, 100.00KB"));
  }

  @ParameterizedTest
  @MethodSource("spillingQueries")
  void anUnusableFolderIsNamed(String sql) throws IOException {
    Path file = Files.createFile(folder.resolve("not-a-folder"));
    assertThat(
        failure(sql, Scratch.in(file, Long.MAX_VALUE)),
        containsString("Cannot write a scratch file in " + file));
  }

  @ParameterizedTest
  @MethodSource("spillingQueries")
  void aFullDiskIsReported(String sql) {
    Scratch full =
        faulty(
            (bytes, position) -> {
              if (position > 100 << 10) {
                throw new IOException("No space left on device");
              }
            });
    assertThat(failure(sql, full), containsString("No space left on device"));
  }

  @ParameterizedTest
  @MethodSource("spillingQueries")
  void aDamagedFileIsNeverRead(String sql) {
    Scratch damaging =
        faulty(
            (bytes, position) ->
                bytes.put(bytes.limit() - 1, (byte) ~bytes.get(bytes.limit() - 1)));
    assertThat(failure(sql, damaging), containsString("damaged"));
  }

  private String failure(String sql, Scratch scratch) {
    QueryRun run = fixture.start(sql, scratch, "MEM_LIMIT", "512k");
    return assertThrows(SpillException.class, () -> lines(run)).getMessage();
  }

  private Scratch faulty(FaultyChannel.Fault fault) {
    return new Scratch(
        () -> {
          Path path = Files.createTempFile(folder, "spill", "");
          FileChannel file =
              FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE);
          files.add(file);
          return new FaultyChannel(file, fault);
        },
        "a faulty disk",
        Long.MAX_VALUE);
  }
}
