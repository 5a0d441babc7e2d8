package dev.dovetail.planner.sql;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.schema.CustomColumnResolvingTable;
import org.apache.calcite.schema.Table;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.BasicSqlType;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.ListScope;
import org.apache.calcite.sql.validate.SqlMoniker;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorTable;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.jspecify.annotations.Nullable;

/**
 * The tables of a query block or a join, which make its {@link BoundColumn}s.
 *
 * <p>A column is bound only if Calcite's lookup has nothing to add: it has a simple type, and its
 * table neither rolls it up nor resolves names in a way of its own.
 */
final class BoundTables {
  /**
   * One of the tables.
   *
   * @param spelling that of its declaration, if it has no alias
   * @param offset how many columns the tables before it have
   */
  private record Input(
      String alias,
      String spelling,
      SqlValidatorNamespace namespace,
      RelDataType row,
      @Nullable Table table,
      boolean isPadded,
      int offset) {}

  final ListScope scope;
  private final SqlValidatorImpl validator;

  /** By their aliases in capitals. Empty if there is any that cannot be bound. */
  private final Map<String, Input> inputs = new LinkedHashMap<>();

  private int columnCount;

  /** The tables must have been validated. */
  BoundTables(ListScope scope) {
    this.scope = scope;
    validator = (SqlValidatorImpl) scope.getValidator();
    List<SqlMoniker> aliases = new ArrayList<>();
    scope.findAliases(aliases);
    for (SqlValidatorNamespace child : scope.getChildren()) {
      if (!add(child, aliases.get(inputs.size()).getFullyQualifiedNames().get(0))) {
        inputs.clear();
        break;
      }
    }
  }

  private boolean add(SqlValidatorNamespace child, String alias) {
    RelDataType row = child.getRowType();
    SqlNode written = child.getEnclosingNode();
    String declared = written == null ? null : SqlValidatorUtil.alias(written);
    String spelling = declared == null ? alias : declared;
    SqlValidatorTable source = child.getTable();
    Table table = source == null ? null : source.unwrap(Table.class);
    if (!row.isStruct()
        || row.isDynamicStruct()
        || row.isNullable()
        || table instanceof CustomColumnResolvingTable
        || !validator.getCatalogReader().nameMatcher().matches(spelling, alias)) {
      return false;
    }
    Input input =
        new Input(
            alias, spelling, child, row, table, scope.isChildNullable(inputs.size()), columnCount);
    columnCount += row.getFieldCount();
    return inputs.put(key(alias), input) == null;
  }

  private static String key(String alias) {
    return alias.toUpperCase(Locale.ROOT);
  }

  /** Whether there are tables, all of them ordinary, and no two with one alias. */
  boolean areBound() {
    return !inputs.isEmpty();
  }

  int columnCount() {
    return columnCount;
  }

  /** Binds a name that is spelled as declared, and that its table has only once; or gives null. */
  @Nullable BoundColumn column(String alias, String name, SqlParserPos pos) {
    Input input = inputs.get(key(alias));
    RelDataTypeField field = input == null ? null : input.row.getField(name, true, false);
    return input == null || field == null ? null : column(input, field, pos);
  }

  /** What {@code *} stands for; null unless every column can be bound, and has its own name. */
  @Nullable List<SqlNode> all(SqlParserPos pos) {
    List<SqlNode> columns = new ArrayList<>();
    Set<String> names = validator.getCatalogReader().nameMatcher().createSet();
    for (Input input : inputs.values()) {
      for (RelDataTypeField field : input.row.getFieldList()) {
        BoundColumn column = column(input, field, pos);
        if (column == null || !names.add(field.getName())) {
          return null;
        }
        columns.add(column);
      }
    }
    return columns.isEmpty() ? null : columns;
  }

  private @Nullable BoundColumn column(Input input, RelDataTypeField field, SqlParserPos pos) {
    if (!(field.getType() instanceof BasicSqlType)
        || field.getName().isEmpty()
        || field.isDynamicStar()
        || (input.table != null && input.table.isRolledUp(field.getName()))) {
      return null;
    }
    RelDataTypeFactory types = validator.getTypeFactory();
    RelDataType type =
        input.isPadded ? types.createTypeWithNullability(field.getType(), true) : field.getType();
    BoundColumn column =
        new BoundColumn(
            ImmutableList.of(input.spelling, field.getName()),
            pos,
            this,
            input.namespace,
            input.offset + field.getIndex(),
            SqlTypeUtil.addCharsetAndCollation(type, types));
    if (!input.spelling.equals(input.alias)) {
      // An error shows the table as the query spells it.
      validator.setOriginal(column, new SqlIdentifier(List.of(input.alias, field.getName()), pos));
    }
    return column;
  }
}
