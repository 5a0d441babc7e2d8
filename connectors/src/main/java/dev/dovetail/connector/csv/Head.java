package dev.dovetail.connector.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.dovetail.connector.file.DataFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The first rows of a file, cut by the separator that gives most of them the same number of fields.
 *
 * @param usualCount the commonest number of fields
 * @param usualLines how many rows have it, if it is more than one
 * @param doubledLineEnds as when a program on Windows has translated them twice
 */
record Head(
    char separator,
    List<Head.Line> lines,
    int usualCount,
    int usualLines,
    boolean doubledLineEnds) {
  /** The comma is last, since it is the likeliest to be in every row by chance. */
  private static final String SEPARATORS = "\t;|,";

  private static final Pattern EXCEL_SEPARATOR_LINE =
      Pattern.compile("\"?sep=([ -~\t&&[^\"]])\"?\\R");
  private static final String GZIP_START = "\u001f\uFFFD";
  private static final int HEAD_BYTES = 1 << 20;
  private static final int HEAD_ROWS = 200;

  /** A row of the file's head, with its cells trimmed. */
  record Line(long number, List<String> cells) {
    int extent() {
      int extent = cells.size();
      while (extent > 0 && cells.get(extent - 1).isEmpty()) {
        extent--;
      }
      return extent;
    }

    boolean isBlankOrComment() {
      return extent() == 0 || cells.get(0).startsWith("# ");
    }

    long filled() {
      return cells.stream().filter(cell -> !cell.isEmpty()).count();
    }
  }

  static Head read(DataFile file) throws IOException {
    byte[] bytes;
    try (InputStream input = Channels.newInputStream(file.open())) {
      bytes = input.readNBytes(HEAD_BYTES);
    }
    String text = Layout.withoutByteOrderMark(new String(bytes, UTF_8));
    if (text.startsWith("\uFFFD") || text.startsWith("PK\u0003\u0004") || text.indexOf('\0') == 1) {
      throw Cell.refuse(file, 1, Layout.NOT_UTF_8);
    }
    if (text.startsWith(GZIP_START)) {
      throw Cell.refuse(file, 1, "the file is compressed. Unpack it");
    }
    boolean truncated = bytes.length == HEAD_BYTES;
    Matcher told = EXCEL_SEPARATOR_LINE.matcher(text);
    if (told.lookingAt()) {
      Head head = of(told.replaceFirst("\n"), told.group(1).charAt(0), truncated);
      head.lines.remove(0);
      return head;
    }
    Head best =
        SEPARATORS
            .chars()
            .mapToObj(separator -> of(text, (char) separator, truncated))
            .max(
                Comparator.comparingInt(Head::usualLines)
                    .thenComparingInt(head -> Math.min(head.firstCount(), 2)))
            .orElseThrow();
    return best.usualLines == 0 && best.firstCount() < 2 ? of(text, ',', truncated) : best;
  }

  private static Head of(String text, char separator, boolean truncated) {
    List<Line> lines = new ArrayList<>();
    try {
      for (CsvRecord row :
          Iterables.limit(Layout.parser(separator, text).ofCsvRecord(text), HEAD_ROWS)) {
        lines.add(
            new Line(
                row.getStartingLineNumber(),
                row.getFields().stream().map(Layout.PADDING::trimFrom).toList()));
      }
    } catch (CsvParseException e) {
      // A wrong separator breaks at the first quoted field. A real fault is reported by its
      // block.
      return of(text, separator, lines);
    }
    if (truncated && lines.size() > 1) {
      lines.remove(lines.size() - 1);
    }
    return of(text, separator, lines);
  }

  private static Head of(String text, char separator, List<Line> lines) {
    Multiset<Integer> counts = TreeMultiset.create(Comparator.reverseOrder());
    lines.stream().filter(line -> line.extent() > 0).forEach(line -> counts.add(line.cells.size()));
    int usual = counts.stream().max(Comparator.comparingInt(counts::count)).orElse(0);
    return new Head(
        separator, lines, usual, usual > 1 ? counts.count(usual) : 0, text.contains("\r\r\n"));
  }

  Layout layout(List<String> header, int width, long firstDataLine) {
    boolean blankRowMayBeNull = width == 1 && usualCount == 1 && !doubledLineEnds;
    return new Layout(separator, header, width, firstDataLine, blankRowMayBeNull);
  }

  private int firstCount() {
    return lines.isEmpty() ? 0 : lines.get(0).cells.size();
  }

  /** Not counting empty columns at the right. */
  int width() {
    return lines.stream()
        .filter(line -> line.cells.size() == usualCount)
        .mapToInt(Line::extent)
        .max()
        .orElse(0);
  }
}
