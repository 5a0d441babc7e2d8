package dev.dovetail.connector.file;

import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
import dev.dovetail.exec.batch.Bounds;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.cancel.Caller;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.table.ColumnarTable;
import dev.dovetail.exec.table.Parallel;
import dev.dovetail.exec.table.Split;
import dev.dovetail.exec.table.SplitSource;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a large table that planning reads, so that its cost does not grow with the table.
 *
 * <p>The files' bytes are laid end to end, and points are spread evenly over them with a seeded
 * shift; the first and the last byte are among them, since a sorted column has its bounds there.
 * Each point picks a <i>piece</i>: its file, of which only the footer is read, or a stretch of
 * text. All other bytes are taken to hold as many rows each as the pieces' do on average. The
 * choice depends on nothing but the files' order and sizes.
 */
final class FileSample {
  static final int MAX_FILES = 128;
  static final long MAX_TEXT_BYTES = 128 << 20;
  private static final int STRETCHES = 32;
  private static final int STRETCH_BYTES = 512 << 10;

  /** A stretch of a packed file ends once it has given this much text. */
  private static final int MAX_UNPACKED_BYTES = 4 << 20;

  /** The packed bytes that gave that text are counted in steps of this many. */
  private static final int PACKED_STEP_BYTES = 64;

  /** The last lines of a text may be totals or notes. */
  private static final int FOOTER_BYTES = 8 << 10;

  /** Fewer pieces, such as the head of one packed file, say nothing of a column's values. */
  private static final int MIN_PIECES_TO_SAMPLE = 4;

  /** For a table of which no piece can be read. */
  private static final double GUESSED_ROW_BYTES = 100;

  private record Piece(DataFile file, long offset, long length) {
    byte[] read() throws IOException {
      byte[] bytes = new byte[(int) length];
      try (InputStream input = Channels.newInputStream(file.open().position(offset))) {
        ByteStreams.readFully(input, bytes);
      }
      return bytes;
    }
  }

  private record Counted(Piece piece, long rows) {}

  private final BaseFileFormat format;
  private final TableLayout layout;
  private final List<DataFile> files;
  private final Map<DataFile, List<Counted>> pieces = new HashMap<>();
  private final boolean canSample;
  private final double rowsPerByte;

  /** An estimate. */
  final long rowCount;

  /** Whether a table is small enough for planning to count all of its rows. */
  static boolean isNeedless(BaseFileFormat format, List<DataFile> files) {
    return files.size() <= MAX_FILES
        && (!(format instanceof TextFormat) || bytes(files) <= MAX_TEXT_BYTES);
  }

  private static long bytes(List<DataFile> files) {
    return files.stream().mapToLong(DataFile::size).sum();
  }

  FileSample(BaseFileFormat format, TableLayout layout, List<DataFile> files) {
    this.format = format;
    this.layout = layout;
    this.files = files;
    List<Callable<@Nullable Counted>> tasks = new ArrayList<>();
    for (Piece piece : choose()) {
      tasks.add(() -> count(piece));
    }
    List<Counted> counted =
        Parallel.run(Caller.current().threads(), tasks).stream().filter(Objects::nonNull).toList();
    for (Counted one : counted) {
      pieces.computeIfAbsent(one.piece.file, file -> new ArrayList<>()).add(one);
    }
    canSample = counted.size() >= MIN_PIECES_TO_SAMPLE;
    rowsPerByte =
        counted.stream()
            .mapToDouble(one -> (double) one.rows / one.piece.length)
            .average()
            .orElse(1 / GUESSED_ROW_BYTES);
    rowCount = files.stream().mapToLong(file -> countedRows(file) + otherRows(file)).sum();
  }

  private Set<Piece> choose() {
    int points = format instanceof TextFormat ? STRETCHES : MAX_FILES;
    long total = bytes(files);
    SplittableRandom random = new SplittableRandom(0);
    Set<Piece> chosen = new LinkedHashSet<>();
    int file = 0;
    long start = 0;
    for (int i = 0; i < points && total > 0; i++) {
      double shift = i == 0 || i == points - 1 ? 0 : random.nextDouble(-0.25, 0.25);
      long point = Math.min(total - 1, (long) ((i + shift) / (points - 1) * total));
      while (point >= start + files.get(file).size()) {
        start += files.get(file++).size();
      }
      chosen.add(pieceAt(files.get(file), point - start));
    }
    return chosen;
  }

  private Piece pieceAt(DataFile file, long offset) {
    if (!(format instanceof TextFormat text) || file.size() <= 2 * STRETCH_BYTES) {
      return new Piece(file, 0, file.size());
    }
    // On a grid that ends near the file's end, no two stretches overlap but for the first.
    long last = file.size() - FOOTER_BYTES - STRETCH_BYTES;
    long start = last - Math.max(0, last - offset) / STRETCH_BYTES * STRETCH_BYTES;
    return new Piece(file, text.canCut(file) && start >= STRETCH_BYTES ? start : 0, STRETCH_BYTES);
  }

  /** Null if the piece cannot be read. A scan will say why, if the fault is the file's. */
  private @Nullable Counted count(Piece chosen) {
    try {
      Piece piece = chosen.length < chosen.file.size() ? trim(chosen) : chosen;
      return piece.length <= 0 ? null : new Counted(piece, contents(piece).rowCount());
    } catch (DataException | IOException e) {
      StopCheck.current().run();
      return null;
    }
  }

  private Piece trim(Piece stretch) throws IOException {
    if (TextFormat.isGzip(stretch.file)) {
      return withBoundedText(stretch);
    }
    return ((TextFormat) format).canCut(stretch.file) ? betweenLineEnds(stretch) : stretch;
  }

  private static Piece withBoundedText(Piece piece) throws IOException {
    CountingInputStream packed = new CountingInputStream(new ByteArrayInputStream(piece.read()));
    try (InputStream text = new GZIPInputStream(packed, PACKED_STEP_BYTES)) {
      ByteStreams.skipFully(text, MAX_UNPACKED_BYTES);
      return new Piece(piece.file, 0, packed.getCount());
    } catch (EOFException shorter) {
      return piece;
    }
  }

  private static Piece betweenLineEnds(Piece piece) throws IOException {
    byte[] bytes = piece.read();
    int from = 0;
    int to = bytes.length;
    while (piece.offset > 0 && from < to && (from == 0 || !startsLine(bytes, from))) {
      from++;
    }
    while (to > from && !isLineEnd(bytes[to - 1])) {
      to--;
    }
    return new Piece(piece.file, piece.offset + from, to - from);
  }

  private static boolean startsLine(byte[] bytes, int position) {
    return isLineEnd(bytes[position - 1]) && !isLineEnd(bytes[position]);
  }

  private static boolean isLineEnd(byte character) {
    return character == '\n' || character == '\r';
  }

  private FileContents contents(Piece piece) {
    return piece.length == piece.file.size()
        ? format.contents(piece.file, layout.stored)
        : ContentsCache.get(
            List.of(format.name(), format.properties(), piece.offset, piece.length),
            piece.file,
            layout.stored,
            () -> readStretch(piece));
  }

  private FileContents readStretch(Piece piece) {
    try {
      return ((TextFormat) format)
          .readStretch(piece.file, layout.stored, piece.offset, piece.length);
    } catch (IOException e) {
      throw new DataException("Cannot read " + piece.file.path() + ": " + e, e);
    }
  }

  private long countedRows(DataFile file) {
    return pieces.getOrDefault(file, List.of()).stream().mapToLong(Counted::rows).sum();
  }

  private long otherRows(DataFile file) {
    long bytes = file.size();
    for (Counted counted : pieces.getOrDefault(file, List.of())) {
      bytes -= counted.piece.length;
    }
    return bytes <= 0 ? 0 : Math.max(1, Math.round(bytes * rowsPerByte));
  }

  /** The pieces' splits, and for the rest of each file one that has only its partition's values. */
  SplitSource splits(ColumnarTable.Request request) {
    ColumnarTable.Request stored = layout.toStored(request);
    return FileSplits.of(
        files,
        layout,
        request.context(),
        this::otherRows,
        file -> {
          List<Split> splits = new ArrayList<>();
          for (Counted counted :
              canSample ? pieces.getOrDefault(file, List.of()) : List.<Counted>of()) {
            splits.addAll(contents(counted.piece).splits(stored));
          }
          long rest = otherRows(file) + (canSample ? 0 : countedRows(file));
          splits.add(Split.unopened(rest, column -> Bounds.UNKNOWN));
          return splits;
        });
  }
}
