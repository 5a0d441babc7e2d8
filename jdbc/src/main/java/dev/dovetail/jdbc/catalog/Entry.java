package dev.dovetail.jdbc.catalog;

import dev.dovetail.stats.TableStatistics;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;

/**
 * All that the catalog keeps about one object.
 *
 * @param name the full name, from the root schema
 * @param rowType the columns that the statistics' ordinals refer to; none for a schema
 * @param declared what ALTER TABLE set
 * @param computed what COMPUTE STATS found
 */
public record Entry(
    List<String> name,
    Definition definition,
    RelDataType rowType,
    TableStatistics declared,
    TableStatistics computed) {

  public static Entry of(List<String> name, Definition definition, RelDataType rowType) {
    return new Entry(
        List.copyOf(name), definition, rowType, TableStatistics.UNKNOWN, TableStatistics.UNKNOWN);
  }

  public Entry withStatistics(TableStatistics newDeclared, TableStatistics newComputed) {
    return new Entry(name, definition, rowType, newDeclared, newComputed);
  }
}
