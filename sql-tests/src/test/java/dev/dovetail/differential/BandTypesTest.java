package dev.dovetail.differential;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A join that searches sorted rows finds the pairs that testing every pair does, in any type. */
class BandTypesTest {
  private static final List<String> CONDITIONS =
      List.of("a.x < b.y", "a.x >= b.y", "b.y <= a.x AND a.x <= b.y", "a.i = b.i AND b.x > a.y");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          BIGINT | BIGINT | -9223372036854775808, -9223372036854775807, 0, 9223372036854775806, 9223372036854775807
          TINYINT | BIGINT | -128, -1, 0, 1, 127
          INTEGER | INTEGER UNSIGNED | 0, 1, 2, 2147483647
          DECIMAL(9, 1) | DECIMAL(9, 3) | -1.249, -1.2, 0, 0.051, 1.25
          DECIMAL(38, 2) | DECIMAL(38, 2) | '-1e30', '-1e20', -1, 92233720368547758.07, '1e20', '1e30'
          DOUBLE | DOUBLE | '-Infinity', '-0.0', '0.0', '4.9e-324', 'Infinity', 'NaN'
          REAL | DOUBLE | '-0.1', '-0.0', '0.0', '0.1', 'NaN'
          DATE | TIMESTAMP | DATE '0001-01-01', DATE '1969-12-31', DATE '1970-01-01', DATE '9999-12-31'
          TIMESTAMP(0) | TIMESTAMP(3) | TIMESTAMP '1969-12-31 23:59:59.2', TIMESTAMP '1970-01-01 00:00:00.4'
          INTERVAL DAY | INTERVAL HOUR | INTERVAL '-1' DAY, INTERVAL '0' DAY, INTERVAL '2' DAY
          INTERVAL MONTH | INTERVAL MONTH | INTERVAL '-1' YEAR, INTERVAL '0' MONTH, INTERVAL '5' MONTH
          VARCHAR | CHAR(9) | '', 'a', 'a ', 'abcdefg', 'abcdefgh', 'abcdefgi', 'é', '😀'
          VARBINARY | VARBINARY | X'', X'00', X'7F', X'80', X'FF00'
          """)
  void findsEveryPair(String left, String right, String values) throws SQLException {
    String rows =
        Arrays.stream((values + ", NULL").split(", "))
            .map(value -> "(CAST(%s AS %s), CAST(%1$s AS %s))".formatted(value, left, right))
            .collect(Collectors.joining(", "));
    try (Connection dovetail = DriverManager.getConnection("jdbc:dovetail:")) {
      Engines.execute(
          dovetail,
          List.of(
              """
              CREATE TABLE t AS SELECT x, y, i FROM (VALUES %s) v (x, y),
                (VALUES 0, 0, 0, 0, 1, 1) n (i), (VALUES 0, 1, 2, 3, 4) m (j)"""
                  .formatted(rows)));
      for (String condition : CONDITIONS) {
        String everyPair = "SELECT COUNT(CASE WHEN " + condition + " THEN 1 END) FROM t a, t b";
        assertThat(
            condition,
            Answer.of(dovetail, "SELECT COUNT(*) FROM t a JOIN t b ON " + condition).rows(),
            is(Answer.of(dovetail, everyPair).rows()));
      }
    }
  }
}
