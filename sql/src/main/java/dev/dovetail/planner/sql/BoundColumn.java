package dev.dovetail.planner.sql;

import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlMonotonicity;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/**
 * A column that {@link NameBinder} has found. Calcite would resolve the name again for each thing
 * that it asks of it, about ten times in all. Only in WHERE may it be of an outer query.
 *
 * <p>It is spelled as Calcite would spell it, and is an ordinary name to code that does not know
 * this class. {@link BoundTables} says which columns are bound.
 */
final class BoundColumn extends SqlIdentifier {
  final BoundTables tables;

  /** Its place among the columns of all those tables. */
  final int index;

  final RelDataType type;

  private final SqlValidatorNamespace table;

  BoundColumn(
      List<String> names,
      SqlParserPos pos,
      BoundTables tables,
      SqlValidatorNamespace table,
      int index,
      RelDataType type) {
    super(names, pos);
    this.tables = tables;
    this.table = table;
    this.index = index;
    this.type = type;
  }

  @Override
  public SqlMonotonicity getMonotonicity(SqlValidatorScope scope) {
    return table.resolve().getMonotonicity(names.get(1));
  }

  /** The column in the rows of a scope's FROM clause; null if it is another scope's. */
  @Nullable RexNode in(RelNode from, SqlValidatorScope scope) {
    return scope == tables.scope && from.getRowType().getFieldCount() == tables.columnCount()
        ? RexInputRef.of(index, from.getRowType())
        : null;
  }
}
