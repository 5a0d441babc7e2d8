package dev.dovetail.estimate;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.dovetail.stats.RowSample;
import dev.dovetail.stats.SortedColumn;
import java.util.Arrays;
import java.util.Map;
import java.util.StringJoiner;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests LIKE on a sample's dictionary. */
class SampleTextsTest {
  /** End to end, "ab" and "c" spell "bc", which neither holds. */
  private static final SortedColumn COLUMN =
      RowSample.uniform(Map.of(0, Arrays.asList("ab", "c", "", null, 7, "cbc", "d", "xébc")))
          .sorted(0);

  @ParameterizedTest
  @CsvSource({
    "%bc%,  true,  [cbc xébc]",
    "%bc%,  false, [ ab c d]",
    "%c%c%, true,  [cbc]",
    "c%,    true,  [c cbc]",
    "x_b%,  true,  [xébc]",
    "%z%,   true,  []",
    "%,     true,  [ ab c cbc d xébc]",
    "%,     false, []"
  })
  void findsTheTextsThatPass(String pattern, boolean wanted, String expected) {
    byte[] passes = SampleTexts.of(COLUMN).like(new LikePattern(pattern, null), wanted);
    StringJoiner found = new StringJoiner(" ", "[", "]");
    for (int code = 0; code < COLUMN.distinctValues(); code++) {
      if (passes[code + 1] == 1) {
        found.add(COLUMN.value(code).text());
      }
    }
    assertThat(found.toString(), is(expected));
    assertThat(passes[0], is((byte) 0));
  }
}
