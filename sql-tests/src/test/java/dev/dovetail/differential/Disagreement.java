package dev.dovetail.differential;

import java.util.ArrayList;
import java.util.List;

/**
 * A query for which Dovetail, in one mode, failed or gave other rows than expected.
 *
 * @param expected the reference's answer or, where none can run the query, the default mode's
 */
record Disagreement(List<DataTable> tables, Sql query, Mode mode, Answer expected, Answer actual) {
  /** A script for the shell that shows the fault. */
  String script() {
    List<String> statements = new ArrayList<>();
    for (DataTable table : tables) {
      statements.addAll(table.statements());
      statements.addAll(mode.statistics(table));
    }
    mode.settings().forEach(setting -> statements.add("SET " + setting));
    statements.add(query.forDovetail());
    return "-- tables: %s\n%s;\n-- expected: %s\n-- actual:   %s\n"
        .formatted(mode.storage(), String.join(";\n", statements), expected, actual);
  }
}
