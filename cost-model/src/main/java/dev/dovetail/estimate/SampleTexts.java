package dev.dovetail.estimate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.MapMaker;
import dev.dovetail.stats.Datum;
import dev.dovetail.stats.SortedColumn;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Map;

/** The texts of a sampled column's dictionary in UTF-8, end to end, so that LIKE can skip most. */
final class SampleTexts {
  private static final Map<SortedColumn, SampleTexts> ENCODED = new MapMaker().weakKeys().makeMap();

  /** The codes below this one are of numbers. */
  private final int firstCode;

  private final int[] offsets;
  private final byte[] bytes;

  private SampleTexts(SortedColumn column) {
    firstCode = column.rank(Datum.of(""), false);
    offsets = new int[column.distinctValues() + 1];
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    for (int code = firstCode; code < column.distinctValues(); code++) {
      all.writeBytes(requireNonNull(column.value(code).text()).getBytes(UTF_8));
      offsets[code + 1] = all.size();
    }
    bytes = all.toByteArray();
  }

  static SampleTexts of(SortedColumn column) {
    return ENCODED.computeIfAbsent(column, SampleTexts::new);
  }

  /** A 0 for NULL, then for each code 1 if it is a text whose match is as wanted, or else 0. */
  byte[] like(LikePattern pattern, boolean wanted) {
    byte[] passes = new byte[offsets.length];
    Arrays.fill(passes, firstCode + 1, passes.length, (byte) (wanted ? 0 : 1));
    int earliestEnd = 0;
    for (int code = firstCode; code < offsets.length - 1; code++) {
      if (earliestEnd <= offsets[code]) {
        earliestEnd = pattern.skipTexts(bytes, offsets[code], bytes.length);
      }
      int end = offsets[code + 1];
      if (earliestEnd <= end && pattern.matches(bytes, offsets[code], end, () -> {})) {
        passes[code + 1] ^= 1;
      }
    }
    return passes;
  }
}
