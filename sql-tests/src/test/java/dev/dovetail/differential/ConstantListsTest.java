package dev.dovetail.differential;

import static java.util.stream.Collectors.joining;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.nullValue;

import com.google.common.collect.Lists;
import dev.dovetail.Rows;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A long list runs as a join, and gives what its short parts give when each item is compared. */
class ConstantListsTest {
  /** Each has a list's test at {@code @}. */
  private static final List<String> QUERIES =
      List.of(
          "SELECT COUNT(*), SUM(id) FROM t WHERE @",
          "SELECT COUNT(*), SUM(id) FROM t WHERE id > 5 AND NOT @",
          "SELECT SUM(CASE @ WHEN TRUE THEN id WHEN FALSE THEN 1000 ELSE 1000000 END) FROM t",
          "SELECT COUNT(*), SUM(id) FROM (VALUES 1, 2) v (n) LEFT JOIN t ON n = 1 AND (id < 9 OR @)");

  @AutoClose private static Connection dovetail;

  @BeforeAll
  static void load() throws SQLException {
    dovetail = DriverManager.getConnection("jdbc:dovetail:");
    Engines.execute(
        dovetail,
        List.of(
            "CREATE TABLE t AS SELECT id, NULLIF(MOD(id, 50), 7) AS k, NULLIF(MOD(id, 70), 3) AS j,"
                + " 'v' || CAST(NULLIF(MOD(id, 60), 9) AS VARCHAR) AS s, id * 0.5E0 AS f, id * 0.25 AS m"
                + " FROM (VALUES %s) v (id)".formatted(String.join(", ", items(300, "(#)")))));
  }

  /** Items in which {@code #} counts from 0. */
  private static List<String> items(int count, String item) {
    return IntStream.range(0, count).mapToObj(i -> item.replace("#", "" + i)).toList();
  }

  private static String in(String keys, List<String> items) {
    return "(" + keys + " IN (" + String.join(", ", items) + "))";
  }

  private static List<String> rows(String query) {
    Answer answer = Answer.of(dovetail, query);
    assertThat(answer.error(), is(nullValue()));
    return answer.rows();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          (k, j);     (#, #);    120;  (-1, 2)
          (k, j);     (#, #);    40;   (8, NULL)
          (s, j + 1); ('v#', #); 120;  ('it''s', 2 + 2)
          f;          #E0;       120;  NULL
          m;          #.25;      40;   0.125
          k;          #2;        2100; NULL
          s;          'v#3';     2100; 'v1'
          """)
  void agreesWithItsParts(String keys, String item, int count, String lastItem)
      throws SQLException {
    List<String> items = new ArrayList<>(items(count, item));
    items.add(lastItem);
    String parts =
        Lists.partition(items, items.size() / 8).stream()
            .map(part -> "COALESCE(" + in(keys, part) + ", NULL)")
            .collect(joining(" OR ", "(", ")"));
    assertThat(
        Rows.plan(dovetail, QUERIES.get(0).replace("@", in(keys, items))),
        containsString("VALUES"));
    for (String query : QUERIES) {
      assertThat(
          query, rows(query.replace("@", in(keys, items))), is(rows(query.replace("@", parts))));
    }
  }

  @Test
  void listStillGuardsADivision() {
    String positive = in("(id, k)", items(40, "(#1, #1)"));
    assertThat(
        rows("SELECT SUM(id) FROM t WHERE " + positive + " AND 90 / id > 2"), contains("33"));
  }

  @Test
  void keysMayComeFromTwoTables() {
    String pairs = in("(a.id, b.id)", items(200, "(#, 1#)"));
    assertThat(rows("SELECT COUNT(*) FROM t a JOIN t b ON " + pairs), contains("100"));
  }

  @Test
  void longValuesKeepEveryRowInItsPlace() {
    String values = String.join(", ", items(150, "(-#, 'a#', DATE '2024-02-29', NULL)"));
    assertThat(
        rows(
            "SELECT CASE (SELECT COUNT(*) FROM (VALUES %s) v) WHEN 149 THEN 1 WHEN 150 THEN 2 END"
                .formatted(values)),
        contains("2"));
    assertThat(
        rows(
            "SELECT a, b, d FROM (VALUES %s, (1 + 1, 'z', NULL, 5)) v (a, b, c, d) LIMIT 2 OFFSET 149"
                .formatted(values)),
        contains("-149|a149|NULL", "2|z|5"));
  }
}
