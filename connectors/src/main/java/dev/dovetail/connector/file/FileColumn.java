package dev.dovetail.connector.file;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import java.io.Serializable;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * A column of a table of files.
 *
 * @param guessed whether the type was told from values, so that nobody asked for a later value to
 *     be rounded or converted to it
 */
public record FileColumn(String name, ColumnType type, boolean nullable, boolean guessed)
    implements Serializable {
  public FileColumn(String name, ColumnType type, boolean nullable) {
    this(name, type, nullable, false);
  }

  static RelDataType rowType(List<FileColumn> columns, RelDataTypeFactory typeFactory) {
    RelDataTypeFactory.Builder row = typeFactory.builder();
    columns.forEach(
        column -> row.add(column.name, column.type.toRelDataType(typeFactory, column.nullable)));
    return row.build();
  }

  static FileColumn of(RelDataTypeField field) {
    ColumnType type = ColumnType.of(field.getType());
    boolean isPlain =
        type.layout() == ColumnType.Layout.OBJECT
            ? SqlTypeName.BINARY_TYPES.contains(type.name())
            : !SqlTypeName.INTERVAL_TYPES.contains(type.name());
    if (!isPlain) {
      throw new DataException(
          "Column "
              + field.getName()
              + " has type "
              + type
              + ", which a table of files cannot have");
    }
    return new FileColumn(field.getName(), type, field.getType().isNullable());
  }
}
