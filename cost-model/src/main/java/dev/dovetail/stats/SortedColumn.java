package dev.dovetail.stats;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.MapMaker;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A sampled column as a sorted dictionary and one code for each row, so that a range of values is a
 * range of codes.
 */
public final class SortedColumn {
  /** The code of NULL. */
  public static final int NULL = -1;

  /** A row of one column, and the code of its value in another. */
  public record Match(int row, int code) {}

  private final Map<SortedColumn, List<Match>> matches = new MapMaker().weakKeys().makeMap();

  /** The dictionary of a column of numbers, or of what is ordered as they are; else empty. */
  private final double[] numbers;

  /** The dictionary of any other column; else empty. */
  private final Datum[] others;

  private final int[] codes;
  private final int[] rows;
  private final long textLength;
  private final BitSet nulls = new BitSet();

  SortedColumn(List<@Nullable Object> values) {
    codes = new int[values.size()];
    double[] asNumbers = new double[codes.length];
    long characters = read(values, asNumbers, codes);
    boolean numeric = characters < 0;
    numbers = numeric ? encodeNumbers(asNumbers, codes) : new double[0];
    others = numeric ? new Datum[0] : encode(values, codes);
    textLength = Math.max(0, characters);
    rows = new int[numbers.length + others.length];
    findRows();
  }

  /** Marks the NULLs. Returns the texts' characters, or -1 if all values are ordered as numbers. */
  private static long read(List<@Nullable Object> values, double[] asNumbers, int[] codes) {
    boolean numeric = true;
    long characters = 0;
    for (int row = 0; row < codes.length; row++) {
      Object value = values.get(row);
      if (value == null) {
        codes[row] = NULL;
      } else if (value instanceof Number number) {
        asNumbers[row] = number.doubleValue() + 0.0;
      } else {
        Datum datum = Datum.of(value);
        asNumbers[row] = datum.number();
        numeric &= datum.text() == null;
        characters += value instanceof String text ? text.length() : 0;
      }
    }
    return numeric ? -1 : characters;
  }

  private void findRows() {
    for (int row = 0; row < codes.length; row++) {
      if (codes[row] == NULL) {
        nulls.set(row);
      } else {
        rows[codes[row]] = row;
      }
    }
  }

  /** Sorts only the different numbers, which a hash table finds, so that no row is searched for. */
  private static double[] encodeNumbers(double[] values, int[] codes) {
    int shift = Long.numberOfLeadingZeros(values.length + 1L) - 1;
    int[] slots = new int[1 << (Long.SIZE - shift)];
    double[] arrivals = new double[values.length];
    int count = 0;
    for (int row = 0; row < values.length; row++) {
      if (codes[row] != NULL) {
        int slot = slot(values[row], slots, shift, arrivals);
        if (slots[slot] == 0) {
          arrivals[count] = values[row];
          slots[slot] = ++count;
        }
        codes[row] = slots[slot] - 1;
      }
    }
    double[] sorted = Arrays.copyOf(arrivals, count);
    Arrays.sort(sorted);
    int[] ranks = new int[count];
    for (int rank = 0; rank < count; rank++) {
      ranks[slots[slot(sorted[rank], slots, shift, arrivals)] - 1] = rank;
    }
    renumber(codes, ranks);
    return sorted;
  }

  /** A slot holds 0, or one more than a number's place among the arrivals. */
  private static int slot(double value, int[] slots, int shift, double[] arrivals) {
    long bits = Double.doubleToLongBits(value);
    int slot = (int) (((bits ^ (bits >>> Integer.SIZE)) * SampleJoin.MIXER) >>> shift);
    while (slots[slot] != 0 && Double.doubleToLongBits(arrivals[slots[slot] - 1]) != bits) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }

  private static Datum[] encode(List<@Nullable Object> values, int[] codes) {
    Map<Object, Integer> arrivals = arrivals(values, codes);
    Datum[] sorted = new Datum[arrivals.size()];
    arrivals.forEach((key, arrival) -> sorted[arrival] = Datum.of(key));
    Arrays.sort(sorted);
    renumber(codes, ranks(sorted, arrivals));
    return sorted;
  }

  /** Numbers the different values as they come, and gives each row its value's number. */
  private static Map<Object, Integer> arrivals(List<@Nullable Object> values, int[] codes) {
    Map<Object, Integer> arrivals = new HashMap<>();
    for (int row = 0; row < codes.length; row++) {
      Object value = values.get(row);
      if (value != null) {
        // A string is its own key, which spares most rows a Datum.
        Object key = value instanceof String ? value : keyOf(Datum.of(value));
        Integer arrival = arrivals.putIfAbsent(key, arrivals.size());
        codes[row] = arrival == null ? arrivals.size() - 1 : arrival;
      }
    }
    return arrivals;
  }

  private static int[] ranks(Datum[] sorted, Map<Object, Integer> arrivals) {
    int[] ranks = new int[sorted.length];
    for (int rank = 0; rank < ranks.length; rank++) {
      ranks[requireNonNull(arrivals.get(keyOf(sorted[rank])))] = rank;
    }
    return ranks;
  }

  private static void renumber(int[] codes, int[] ranks) {
    for (int row = 0; row < codes.length; row++) {
      codes[row] = codes[row] == NULL ? NULL : ranks[codes[row]];
    }
  }

  private static Object keyOf(Datum datum) {
    return datum.text() == null ? (Object) datum.number() : datum.text();
  }

  /** How many different values there are. Codes run from 0 to one less. */
  public int distinctValues() {
    return rows.length;
  }

  /** The characters of all rows together; 0 unless they are text. */
  public long textLength() {
    return textLength;
  }

  /** A row's code, or {@link #NULL}. */
  public int code(int row) {
    return codes[row];
  }

  /** One of the rows that have a code. */
  public int row(int code) {
    return rows[code];
  }

  /**
   * The rows whose value occurs in another column too, ascending. Worked out once for each pair.
   */
  public List<Match> matchesIn(SortedColumn other) {
    return matches.computeIfAbsent(other, this::findMatches);
  }

  private List<Match> findMatches(SortedColumn other) {
    List<Match> found = new ArrayList<>();
    for (int row = 0; row < codes.length; row++) {
      int code = codes[row] == NULL ? -1 : other.search(value(codes[row]));
      if (code >= 0) {
        found.add(new Match(row, code));
      }
    }
    return List.copyOf(found);
  }

  /** The rows that hold NULL. */
  public BitSet nulls() {
    return (BitSet) nulls.clone();
  }

  public Datum value(int code) {
    return others.length == 0 ? Datum.of(numbers[code]) : others[code];
  }

  /** How many different values are less than {@code value} or, if inclusive, equal to it. */
  public int rank(Datum value, boolean inclusive) {
    int found = search(value);
    return found < 0 ? -found - 1 : found + (inclusive ? 1 : 0);
  }

  private int search(Datum value) {
    if (others.length > 0) {
      return Arrays.binarySearch(others, value);
    }
    return value.text() == null
        ? Arrays.binarySearch(numbers, value.number())
        : -numbers.length - 1;
  }
}
