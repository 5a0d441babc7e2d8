package dev.dovetail.connector.csv;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.dovetail.connector.csv.Head.Line;
import dev.dovetail.connector.file.DataFile;
import dev.dovetail.exec.cancel.StopCheck;
import java.io.BufferedReader;
import java.io.IOException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Where the table is in a file. Unless its line is stated, the header is the first row of the
 * {@link Head} that spans the table; a title, notes and blank rows above it are passed over.
 */
final class Layout {
  private static final int MAX_TITLE_ROWS = 6;
  static final String SET_HEADER = "Set 'skip.header.line.count' to the header's line, 0 for none";
  private static final String DOUBT =
      "this row may be a title or the header. " + SET_HEADER + "; for one column, 'field.delim'=''";

  final Dialect dialect;
  final Syntax syntax;

  /** The header's cells, or none if the file has no header. */
  final List<String> header;

  /** The lines that are stated to be above the table. They are not parsed: they need not be CSV. */
  final String title;

  final int width;
  final long firstLine;
  final long lastLine;
  final boolean padded;

  /** The only text that is NULL, if there is one such. */
  final @Nullable String nullText;

  /** In a single column, databases write a NULL as a blank row. */
  final boolean keepsBlankRows;

  /** Among rows of nothing but text, a row that equals the header may be data. */
  final boolean skipsRepeatedHeaders;

  /** Looks at the head of a file, given the names of the declared columns, if there are any. */
  Layout(DataFile file, Dialect dialect, List<String> declared, boolean toEnd) throws IOException {
    int footer = toEnd ? requireNonNullElse(dialect.footerLines, 0) : 0;
    long end = footer > 0 ? lastFilledLine(file, dialect) - footer : Long.MAX_VALUE;
    Head head = Head.read(file, dialect, end);
    this.dialect = dialect;
    this.syntax = head.syntax();
    this.nullText = dialect.nullText == null && syntax.isHive() ? "\\N" : dialect.nullText;
    Line line = findHeader(file, head, declared);
    if (line == null) {
      width = declared.isEmpty() ? head.usualCount() : declared.size();
      header = List.of();
      long top = head.lines().isEmpty() ? 1 : head.lines().get(0).number();
      firstLine = dialect.headerLines == null ? top : dialect.headerLines + 1;
    } else {
      width = Math.min(line.cells().size(), Math.max(head.width(), line.extent()));
      header = line.cells().subList(0, width);
      firstLine = line.number() + 1;
    }
    long tableLine = line == null ? firstLine : line.number();
    title = Head.top(head.text(), dialect.headerLines == null ? 0 : tableLine - 1);
    padded = line != null && head.isPadded(line);
    // Some programs on Windows translate line ends twice, which puts a blank row under each row.
    keepsBlankRows = width == 1 && head.usualCount() <= 1 && !head.text().contains("\r\r\n");
    boolean blankEnd = toEnd && keepsBlankRows && footer == 0 && dialect.nullText == null;
    lastLine = blankEnd ? lastFilledLine(file, dialect) : end;
    boolean hasNumbers = head.usual().stream().anyMatch(row -> row != line && row.hasDigits());
    skipsRepeatedHeaders = header.size() > 1 && nullText == null && hasNumbers;
  }

  boolean isNull(String cell, boolean quoted) {
    boolean usual = cell.isEmpty() || (header.isEmpty() && cell.equals("\\N"));
    return !quoted && (nullText == null ? usual : cell.equals(nullText));
  }

  private static long lastFilledLine(DataFile file, Dialect dialect) throws IOException {
    long last = 0;
    Runnable stopCheck = StopCheck.current();
    try (BufferedReader text = dialect.open(file, 0, file.size(), 0)) {
      long line = 1;
      for (int previous = 0, next; (next = text.read()) >= 0; previous = next) {
        if (next == '\r' || (next == '\n' && previous != '\r')) {
          line++;
          stopCheck.run();
        } else if (next != '\n' && next != ' ') {
          last = line;
        }
      }
    }
    return last;
  }

  /** The columns' names, each different and none empty. */
  List<String> names() {
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    List<String> names = new ArrayList<>();
    for (int i = 0; i < width; i++) {
      String cell =
          CharMatcher.whitespace().collapseFrom(header.isEmpty() ? "" : header.get(i), ' ');
      String base = cell.isEmpty() ? "column" + (i + 1) : cell;
      String name = base;
      for (int copy = 2; !taken.add(name); copy++) {
        name = base + "_" + copy;
      }
      names.add(name);
    }
    return names;
  }

  /** Makes names that differ only in letter case, spaces or punctuation equal. */
  static String key(String name) {
    String letters = CharMatcher.anyOf(" _-.").removeFrom(name);
    return Normalizer.normalize(letters.isEmpty() ? name : letters, Normalizer.Form.NFC)
        .toLowerCase(Locale.ROOT);
  }

  /** Returns null if every row is data. */
  private @Nullable Line findHeader(DataFile file, Head head, List<String> declared) {
    boolean stated = dialect.headerLines != null;
    int index = stated && !head.usual().isEmpty() ? 0 : firstSpanning(head);
    if (index < 0 || requireNonNullElse(dialect.headerLines, syntax.isHive() ? 0 : 1) == 0) {
      return null;
    } else if (declared.isEmpty()) {
      return stated ? head.lines().get(0) : certainHeader(file, head, index);
    }
    Set<String> names = Set.copyOf(Lists.transform(declared, Layout::key));
    ToLongFunction<Line> known =
        line -> line.cells().stream().map(Layout::key).distinct().filter(names::contains).count();
    Line best = Collections.max(head.lines().subList(0, index + 1), comparingLong(known));
    // The row that spans the table may be a title as wide as it, above a row of all the names.
    Iterable<Line> top = Iterables.limit(head.lines(), stated ? 1 : index + MAX_TITLE_ROWS);
    int found = Iterables.indexOf(top, line -> known.applyAsLong(line) == names.size());
    for (int i = 0; i < found; i++) {
      Line above = head.lines().get(i);
      boolean likeRow = above.extent() >= head.width() && !above.cells().get(0).startsWith("# ");
      boolean touches = i == found - 1 && (names.size() == 1 || above.hasDigits());
      if (likeRow && (touches || head.width() == 1)) {
        throw Cell.refuse(file, above.number(), "this row may be a title or data. " + SET_HEADER);
      }
    }
    Line partial = stated || known.applyAsLong(best) == 0 ? null : best;
    return found < 0 ? partial : head.lines().get(found);
  }

  /** Returns -1 if every row is blank. */
  private static int firstSpanning(Head head) {
    int width = head.width();
    int header = -1;
    for (int i = 0; i < head.lines().size(); i++) {
      Line line = head.lines().get(i);
      boolean comment =
          line.cells().get(0).startsWith("#") && line.cells().size() != head.usualCount();
      if (line.extent() == 0 || comment) {
        // What stands above a blank row without spanning the table is no header.
        header = -1;
      } else if (line.extent() >= width) {
        return header < 0 ? i : header;
      } else if (header < 0 && line.filled() > Math.max(1, width / 2)) {
        // Its last column has no name.
        header = i;
      }
    }
    return header;
  }

  /** Refuses a header for which another row could as well be taken. */
  private static Line certainHeader(DataFile file, Head head, int index) {
    Line header = head.lines().get(index);
    List<Line> below = head.lines().subList(index + 1, head.lines().size());
    int[] extents = head.usual().stream().mapToInt(Line::extent).sorted().toArray();
    int usual = extents[(extents.length - 1) / 2];
    boolean twoTexts = head.width() == 2 && below.stream().noneMatch(Line::hasDigits);
    for (Line above : head.lines().subList(0, index)) {
      // A remark in the margin widens the table, so that the rows above it pass for notes.
      boolean likeRow = above.extent() >= usual && above.filled() >= Math.min(2, usual);
      likeRow &= head.usual().contains(above);
      boolean likeHeader = above.filled() > 1 ? header.filled() < header.extent() : twoTexts;
      likeHeader &= above.number() == header.number() - 1 && above.filled() > 0;
      if ((likeRow || likeHeader) && !above.cells().get(0).startsWith("#")) {
        throw Cell.refuse(file, above.number(), DOUBT);
      }
    }
    // A wide title stands apart, above a row of names. Some programs put a gap under every row.
    int next = Iterables.indexOf(below, line -> line.extent() > 0);
    boolean apart = next > 0 && next + 1 < below.size() && below.get(next + 1).extent() > 0;
    boolean comment = head.usualCount() == 1 && header.cells().get(0).startsWith("# ");
    if (comment || (apart && !below.get(next).hasDigits())) {
      throw Cell.refuse(file, header.number(), DOUBT);
    }
    return header;
  }
}
