package dev.dovetail.connector.csv;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Iterables;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.dovetail.connector.csv.Head.Line;
import dev.dovetail.connector.file.DataFile;
import java.io.IOException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * Where the table is in a file, and what separates its fields, as told from the first rows.
 *
 * <p>The header is the first row of the {@link Head} that spans the table; a title, notes and blank
 * rows above it are passed over.
 *
 * @param header the header's cells, or none if the file has no header
 * @param blankRowMayBeNull whether the file has a single column, where a NULL leaves its line blank
 */
record Layout(
    char separator, List<String> header, int width, long firstDataLine, boolean blankRowMayBeNull) {
  static final String BYTE_ORDER_MARK = "\uFEFF";
  static final String NOT_UTF_8 = "the text is not UTF-8. Save the file as \"CSV UTF-8\"";
  static final CharMatcher PADDING = CharMatcher.anyOf(" \t\u00a0").precomputed();

  static CsvReader.CsvReaderBuilder parser(char separator, String text) {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .skipEmptyLines(false)
        .allowUnclosedQuote(false)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        // Allowing spaces around quotes selects a slower parser.
        .trimWhitespacesAroundQuotes(
            text.contains(" \"")
                || text.contains("\" ")
                || (separator != '\t' && text.contains("\t\"")));
  }

  static String withoutByteOrderMark(String text) {
    return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
  }

  /** The header's cells as names, each different and none empty. */
  List<String> names() {
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    List<String> names = new ArrayList<>();
    for (String cell : header) {
      String base =
          cell.isEmpty()
              ? "column" + (names.size() + 1)
              : CharMatcher.whitespace().collapseFrom(cell, ' ');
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

  /**
   * Looks at the head of a file.
   *
   * @param declared the names of the declared columns, if any. The header is then a row that holds
   *     those names, and a file without one has only data, in the declared order.
   */
  static Layout of(DataFile file, List<String> declared) throws IOException {
    Head head = Head.read(file);
    int index = headerIndex(head);
    if (index < 0) {
      return new Layout(head.separator(), List.of(), declared.size(), 1, false);
    }
    if (!declared.isEmpty()) {
      Set<String> names = declared.stream().map(Layout::key).collect(Collectors.toSet());
      ToLongFunction<Line> known =
          line -> line.cells().stream().map(Layout::key).filter(names::contains).distinct().count();
      int end = index + 1;
      while (end < head.lines().size() && head.lines().get(end).isBlankOrComment()) {
        end++;
      }
      List<Line> top = head.lines().subList(0, Math.min(end + 1, head.lines().size()));
      Line best = top.stream().max(Comparator.comparingLong(known)).orElseThrow();
      if (known.applyAsLong(best) == 0) {
        return head.layout(List.of(), declared.size(), head.lines().get(0).number());
      }
      index = head.lines().indexOf(best);
    } else {
      checkNoRowIsLost(file, head, index);
      checkNotComment(file, head, index);
      checkNotWideTitle(file, head, index);
    }
    Line header = head.lines().get(index);
    checkTitle(file, head, index, declared);
    int width = Math.min(header.cells().size(), Math.max(head.width(), header.extent()));
    return head.layout(header.cells().subList(0, width), width, header.number() + 1);
  }

  /** Returns -1 if every row is blank. */
  private static int headerIndex(Head head) {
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

  /**
   * A remark in the margin widens the table, so that its row is the first to span it. The true
   * header and the rows down to the remark would then pass for notes.
   */
  private static void checkNoRowIsLost(DataFile file, Head head, int index) {
    List<Line> rows =
        head.lines().stream()
            .filter(line -> line.cells().size() == head.usualCount() && line.extent() > 0)
            .toList();
    int[] extents = rows.stream().mapToInt(Line::extent).sorted().toArray();
    Line header = head.lines().get(index);
    for (Line above : rows) {
      if (above.number() >= header.number()) {
        return;
      }
      int usualExtent = extents[(extents.length - 1) / 2];
      boolean likeRow = above.extent() >= usualExtent && above.filled() >= Math.min(2, usualExtent);
      boolean overGap =
          above.number() == header.number() - 1
              && above.filled() > 1
              && header.filled() < header.extent();
      if (likeRow || overGap) {
        throw Cell.refuse(
            file,
            above.number(),
            "this row may be the header, but line "
                + header.number()
                + " has values further right. Name every column that holds a value, or declare the columns");
      }
    }
  }

  /** A title with as many cells as the table stands apart from it, above a row of names. */
  private static void checkNotWideTitle(DataFile file, Head head, int index) {
    List<Line> below = head.lines().subList(index + 1, head.lines().size());
    int next = Iterables.indexOf(below, line -> line.extent() > 0);
    // Some programs put a blank row under every row.
    boolean apart = next > 0 && next + 1 < below.size() && below.get(next + 1).extent() > 0;
    if (apart && below.get(next).cells().stream().noneMatch(Layout::startsWithDigit)) {
      throw Cell.refuse(
          file,
          head.lines().get(index).number(),
          "this row may be a title or the header. Remove it if it is a title, or else "
              + (head.width() > 1 ? "the blank row under it" : "declare the column"));
    }
  }

  /** Above a single column, a comment is as wide as the table. */
  private static void checkNotComment(DataFile file, Head head, int index) {
    Line header = head.lines().get(index);
    if (head.usualCount() == 1 && header.cells().get(0).startsWith("# ")) {
      throw Cell.refuse(
          file,
          header.number(),
          "this row may be a comment or the header. Remove the comments, or declare the column");
    }
  }

  private static boolean startsWithDigit(String cell) {
    return !cell.isEmpty() && Character.isDigit(cell.charAt(0));
  }

  /** A title right above two columns of text looks just like one column of unquoted names. */
  private static void checkTitle(DataFile file, Head head, int index, List<String> declared) {
    Line above = head.lines().get(Math.max(0, index - 1));
    boolean bareTitle = index > 0 && above.extent() == 1 && !above.cells().get(0).startsWith("#");
    boolean hasDigits =
        head.lines().stream()
            .skip(index + 1L)
            .flatMap(line -> line.cells().stream())
            .anyMatch(Layout::startsWithDigit);
    if (declared.isEmpty() && bareTitle && head.width() == 2 && !hasDigits) {
      throw Cell.refuse(
          file,
          above.number(),
          above.cells().size() > 1
              ? "this row may be a title, or a header whose second column has no name. Put a blank row under a title, or name the column"
              : "this row may be a title or the header of a single column. Put a blank row under a title, or quotes around values that hold '"
                  + head.separator()
                  + "'");
    }
  }
}
