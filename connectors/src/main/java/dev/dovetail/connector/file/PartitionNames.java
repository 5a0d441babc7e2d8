package dev.dovetail.connector.file;

import com.google.common.net.PercentEscaper;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Vector;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.type.RelDataTypeField;

/** Names the folders of partitions that are written, as {@link Partitioning} reads them. */
final class PartitionNames {
  private static final String NULL_NAME = "__HIVE_DEFAULT_PARTITION__";

  /** A point is escaped, since a folder that starts with one is hidden. */
  private static final PercentEscaper COLUMNS = new PercentEscaper("_-", false);

  private static final PercentEscaper VALUES = new PercentEscaper("_-.", false);

  private final List<RelDataTypeField> columns;

  PartitionNames(List<RelDataTypeField> columns) {
    this.columns = columns;
  }

  /** Refuses columns whose values cannot name a folder. */
  static void check(List<RelDataTypeField> columns) {
    for (RelDataTypeField column : columns) {
      if (!canName(ColumnType.of(column.getType()))) {
        throw new DataException(
            "The partition column %s cannot have type %s"
                .formatted(column.getName(), column.getType()));
      }
    }
  }

  private static boolean canName(ColumnType type) {
    return switch (type.name()) {
      case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL -> true;
      case CHAR, VARCHAR, DATE, TIME, TIMESTAMP -> true;
      default -> false;
    };
  }

  /** Returns the folders for the values at a position of the partition columns. */
  List<String> folders(Vector[] values, int position) {
    List<String> folders = new ArrayList<>();
    for (int i = 0; i < values.length; i++) {
      RelDataTypeField column = columns.get(i);
      Object value = ColumnType.of(column.getType()).get(values[i], position);
      String text = value == null ? NULL_NAME : FieldText.of(value, column.getType());
      // DuckDB takes the word for NULL in any letter case.
      if (value != null && (text.equals(NULL_NAME) || text.equalsIgnoreCase("NULL"))) {
        throw new DataException(
            "The partition column %s has the text '%s', which in a folder's name means NULL"
                .formatted(column.getName(), text));
      }
      folders.add(COLUMNS.escape(column.getName()) + "=" + VALUES.escape(text));
    }
    return folders;
  }
}
