package dev.dovetail.connector.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.closeTo;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThanOrEqualTo;
import static org.hamcrest.Matchers.nullValue;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.dovetail.connector.csv.CsvFormat;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.cancel.Caller;
import dev.dovetail.exec.table.ColumnarTable;
import dev.dovetail.exec.table.Split;
import dev.dovetail.exec.table.SplitSource;
import dev.dovetail.stats.ExactRowCount;
import java.io.EOFException;
import java.io.FilterReader;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Reader;
import java.io.StringReader;
import java.io.Writer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.calcite.DataContexts;
import org.apache.calcite.util.ImmutableBitSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Counts what planning reads of tables of up to a terabyte, whose files need not exist. */
class FileSampleTest {
  private static final int ROW_BYTES = 100;
  private static final List<FileColumn> COLUMNS =
      List.of(new FileColumn("n", ColumnType.BIGINT, true));

  @TempDir Path folder;
  private final Set<String> filesRead = ConcurrentHashMap.newKeySet();
  private final AtomicLong bytesRead = new AtomicLong();

  private record Rows(long rowCount) implements FileContents {
    @Override
    public long byteSize() {
      return 0;
    }

    @Override
    public List<Split> splits(ColumnarTable.Request request) {
      return List.of();
    }
  }

  private final class WithFooters extends BaseFileFormat {
    @Override
    public String name() {
      return "FOOTERS";
    }

    @Override
    public boolean recognizes(Path file) {
      return true;
    }

    @Override
    protected List<FileColumn> inferColumns(List<DataFile> files) {
      return COLUMNS;
    }

    @Override
    protected FileContents read(DataFile file, List<FileColumn> columns) {
      filesRead.add(file.path().getFileName().toString());
      return new Rows(file.size() / ROW_BYTES);
    }
  }

  private final class PackedText extends TextFormat {
    @Override
    public String name() {
      return "PACKED";
    }

    @Override
    public boolean recognizes(Path file) {
      return true;
    }

    @Override
    protected List<FileColumn> inferColumns(List<DataFile> files) {
      return COLUMNS;
    }

    @Override
    protected boolean canCut(DataFile file) {
      return false;
    }

    @Override
    protected FileContents read(DataFile file, List<FileColumn> columns) {
      return readStretch(file, columns, 0, file.size());
    }

    @Override
    protected FileContents readStretch(
        DataFile file, List<FileColumn> columns, long offset, long length) {
      bytesRead.addAndGet(length);
      return new Rows(length / ROW_BYTES);
    }
  }

  private List<DataFile> files(String name, int count, long size) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                new DataFile(
                    folder.resolve(name).resolve("f" + i),
                    size,
                    FileTime.fromMillis(0),
                    List.of(),
                    List.of()))
        .toList();
  }

  private FileTable table(BaseFileFormat format, String name, int count, long size) {
    List<DataFile> files = files(name, count, size);
    return new FileTable(
        format, () -> files, new TableLayout(COLUMNS, new Partitioning(List.of())));
  }

  /** Asks all that planning does, and returns the row count. */
  private static double plan(FileTable table) {
    table.version();
    table.unwrap(ExactRowCount.class);
    ColumnarTable.Request request =
        new ColumnarTable.Request(
            List.of(ColumnType.BIGINT), ImmutableBitSet.of(0), DataContexts.EMPTY);
    try (SplitSource splits = table.splitsToSample(request)) {
      while (splits.next() != null) {}
    }
    return table.getStatistic().getRowCount();
  }

  @Test
  void aTerabyteTakesNoMoreFootersThanAGigabyte() {
    assertThat(plan(table(new WithFooters(), "giga", 200, 5_000_000)), closeTo(1e7, 1e3));
    int ofGigabyte = filesRead.size();
    assertThat(ofGigabyte, lessThanOrEqualTo(FileSample.MAX_FILES));

    filesRead.clear();
    FileTable large = table(new WithFooters(), "tera", 20_000, 50_000_000);
    assertThat(plan(large), closeTo(1e10, 1e6));
    assertThat(filesRead.size(), is(FileSample.MAX_FILES));
    assertThat(large.unwrap(ExactRowCount.class), is(nullValue()));

    Set<String> chosen = Set.copyOf(filesRead);
    filesRead.clear();
    plan(table(new WithFooters(), "elsewhere", 20_000, 50_000_000));
    assertThat(filesRead, is(chosen));
  }

  @Test
  void onlyTheCutEndsAPackedStretchQuietly() throws IOException {
    assertThat(
        TextFormat.wholeLines(failing("a\nb\nc", new EOFException())).lines().toList(),
        is(List.of("a", "b")));
    // A count of the lines before an interrupt would be cached as that of the whole stretch.
    assertThrows(
        ClosedByInterruptException.class,
        () -> TextFormat.wholeLines(failing("a\nb\nc", new ClosedByInterruptException())).skip(9));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 600})
  void aPackedTextIsCountedHoweverWellItIsPacked(int padding) throws IOException {
    Path path = folder.resolve("t.csv.gz");
    SplittableRandom random = new SplittableRandom(0);
    int rows = 100_000;
    try (Writer out =
        new OutputStreamWriter(new GZIPOutputStream(Files.newOutputStream(path)), UTF_8)) {
      out.write("n,note\n");
      for (int i = 0; i < rows; i++) {
        out.write(i + "," + random.nextLong() + "x".repeat(padding) + "\n");
      }
    }
    DataFile file = DataFile.of(path.toRealPath(), List.of());
    assertThat("large enough to be cut", file.size(), greaterThan(1L << 20));
    FileSample sample =
        new FileSample(
            new CsvFormat(), new TableLayout(COLUMNS, new Partitioning(List.of())), List.of(file));
    assertThat((double) sample.rowCount, closeTo(rows, 0.05 * rows));
  }

  @Test
  void aStatementListsTheFilesOnce() {
    List<DataFile> files = new ArrayList<>(files("listed", 3, 1000));
    AtomicLong listings = new AtomicLong();
    Supplier<List<DataFile>> listing =
        () -> {
          listings.incrementAndGet();
          return List.copyOf(files);
        };
    FileTable table =
        new FileTable(
            new WithFooters(), listing, new TableLayout(COLUMNS, new Partitioning(List.of())));
    for (long statements = 1; statements <= 2; statements++) {
      Caller statement = new Caller(() -> {}, 1);
      assertThat(statement.call(() -> plan(table)), is(10.0 * files.size()));
      statement.call(table::partitions);
      // A scan is on any thread, and finds its statement in its context.
      assertThat(table.scan(DataContexts.of(Map.of(Caller.VARIABLE, statement))).count(), is(0));
      assertThat(listings.get(), is(statements));
      files.addAll(files("more", 1, 1000));
    }
  }

  private static Reader failing(String text, IOException atEnd) {
    return new FilterReader(new StringReader(text)) {
      @Override
      public int read(char[] buffer, int offset, int length) throws IOException {
        int count = super.read(buffer, offset, length);
        if (count < 0) {
          throw atEnd;
        }
        return count;
      }
    };
  }

  @Test
  void fewFilesAreAllCounted() {
    FileTable table = table(new WithFooters(), "few", FileSample.MAX_FILES, 1000);
    assertThat(table.unwrap(ExactRowCount.class).exactRowCount(), is(10L * FileSample.MAX_FILES));
  }

  @Test
  void aTerabyteOfTextTakesNoMoreBytesThanAGigabyte() {
    assertThat(plan(table(new PackedText(), "giga", 100, 10_000_000)), closeTo(1e7, 1e4));
    long ofGigabyte = bytesRead.getAndSet(0);
    assertThat(ofGigabyte, lessThanOrEqualTo(16L << 20));
    assertThat(plan(table(new PackedText(), "tera", 100, 10_000_000_000L)), closeTo(1e10, 1e7));
    assertThat(bytesRead.get(), is(ofGigabyte));
  }
}
