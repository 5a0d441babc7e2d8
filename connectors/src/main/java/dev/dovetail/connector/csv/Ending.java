package dev.dovetail.connector.csv;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The last rows of a file, where people and spreadsheets put what is not data: totals, which would
 * double every sum, and a note.
 *
 * <p>Totals are known by their label or by their arithmetic. Small numbers add up by chance, as in
 * 1, 2, 3, so the less a row looks like totals, the more digits must agree.
 */
final class Ending {
  private static final Pattern TOTAL = Pattern.compile("(?i)((grand )?totals?( .*)?|sum):?");

  /** A sum of this many significant digits is no accident, whatever its row looks like. */
  private static final int TELLING_DIGITS = 4;

  /** As many suffice in a row that leaves empty a column which the others fill. */
  private static final int TELLING_DIGITS_BESIDE_GAP = 2;

  /** More than adding in floating point loses. */
  private static final double RELATIVE_ERROR = 1e-12;

  private Block.@Nullable Row last;

  /** Totals may have notes under them. */
  private Block.@Nullable Row lastBeforeNotes;

  void add(Block.Row row) {
    last = row;
    lastBeforeNotes = isNote(row) ? lastBeforeNotes : row;
  }

  void add(Ending later) {
    last = later.last == null ? last : later.last;
    lastBeforeNotes = later.lastBeforeNotes == null ? lastBeforeNotes : later.lastBeforeNotes;
  }

  /** Refuses a file that may not end in data. */
  void check(Survey survey) {

    if (last != null && lastBeforeNotes != null && survey.rows() > 2) {
      checkNotLabelledTotals(survey, lastBeforeNotes);
      checkNotSums(survey, lastBeforeNotes);
      checkNotNote(survey, last);
    }
  }

  private static boolean isNote(Block.Row row) {
    String[] cells = row.cells();
    for (int i = 1; i < cells.length; i++) {
      if (!cells[i].isEmpty()) {
        return false;
      }
    }
    return cells.length > 1 && !isNumber(cells[0]);
  }

  private static boolean isNumber(String cell) {
    return Reading.NUMBERS.stream().anyMatch(reading -> reading.parse(cell) != null);
  }

  /** Read as data, a note would add a row, and turn the numbers above it to text. */
  private static void checkNotNote(Survey survey, Block.Row row) {
    Evidence first = survey.columns().get(0);
    if (isNote(row)
        && row.cells()[0].contains(" ")
        && first.fit(Reading.DECIMAL_POINT).count > first.values() / 2) {
      throw Cell.refuse(
          survey.file(), row.line(), "the last row holds a note, not data. Remove it");
    }
  }

  private static void checkNotLabelledTotals(Survey survey, Block.Row row) {
    List<String> filled = Stream.of(row.cells()).filter(cell -> !cell.isEmpty()).toList();
    if (filled.size() > 1
        && TOTAL.matcher(filled.get(0)).matches()
        && filled.stream().skip(1).allMatch(Ending::isNumber)) {
      throw Cell.refuse(
          survey.file(),
          row.line(),
          "the last row holds totals, not data. Remove it, or rename '"
              + filled.get(0)
              + "' if it is data");
    }
  }

  private static void checkNotSums(Survey survey, Block.Row row) {
    List<Sum> sums = new ArrayList<>();
    List<Integer> gaps = new ArrayList<>();
    int otherNumbers = 0;
    int texts = 0;
    for (int i = 0; i < row.cells().length; i++) {
      String cell = row.cells()[i].strip();
      Evidence column = survey.columns().get(i);
      if (Reading.isMissing(cell)) {
        if (column.values() > survey.rows() / 2) {
          gaps.add(i);
        }
        continue;
      }
      Sum sum = Sum.of(cell, column);
      if (sum != null) {
        sums.add(sum);
      } else if (isNumber(cell)) {
        otherNumbers++;
      } else {
        texts++;
      }
    }
    int digits = sums.stream().mapToInt(Sum::digits).sum();
    // Beside the sums may stand averages, or a label in any language, but not both.
    boolean unlabelled = gaps.contains(0) && texts == 0 && !sums.isEmpty();
    boolean telling =
        gaps.isEmpty()
            ? digits >= TELLING_DIGITS && sums.stream().anyMatch(sum -> sum.terms > 2)
            : digits >= TELLING_DIGITS_BESIDE_GAP;
    if (unlabelled || (telling && otherNumbers == 0 && texts <= 1)) {
      throw Cell.refuse(
          survey.file(),
          row.line(),
          "the last row seems to hold totals: '"
              + sums.get(0).text
              + "' is the sum of the values above it. Remove the row, or move it up if it is data");
    }
  }

  /** A cell that is the sum of at least two others, which are all the rest of its column. */
  private record Sum(String text, int digits, long terms) {
    static @Nullable Sum of(String text, Evidence column) {
      for (Reading reading : Reading.NUMBERS) {
        Evidence.Fit fit = column.fit(reading);
        long terms = fit.nonZero - 1;
        if (column.fitsAll(reading)
            && terms >= 2
            && reading.parse(text) instanceof BigDecimal number
            && number.signum() != 0
            && Math.abs(fit.sum - 2 * number.doubleValue()) <= tolerance(number, terms)) {
          return new Sum(text, number.stripTrailingZeros().precision(), terms);
        }
      }
      return null;
    }

    /** A spreadsheet adds exact values, and saves each of them rounded. */
    private static double tolerance(BigDecimal total, long terms) {
      boolean rounded = total.scale() > 0 && total.precision() >= TELLING_DIGITS;
      return total.abs().doubleValue() * RELATIVE_ERROR
          + (rounded ? total.ulp().doubleValue() * Math.sqrt((double) terms) : 0);
    }
  }
}
