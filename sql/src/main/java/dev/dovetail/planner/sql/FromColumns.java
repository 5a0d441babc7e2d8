package dev.dovetail.planner.sql;

import com.google.common.collect.ImmutableList;
import dev.dovetail.collect.Each;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a FROM clause, or a part of one, shows to unqualified names and to {@code *}.
 *
 * <p>USING and NATURAL replace two columns by a common one, which comes first. After {@code a FULL
 * JOIN b USING (k) FULL JOIN c USING (k)}, the name {@code k} means the first of {@code a.k},
 * {@code b.k} and {@code c.k} that is not NULL, and the second join compares {@code c.k} with the
 * first of the other two.
 */
final class FromColumns {
  /**
   * One visible column.
   *
   * @param sources table and column names; the value is that of the first that is not NULL
   * @param widenedTo the type of a common column whose sources have another
   */
  record Column(
      String name,
      RelDataType type,
      List<List<String>> sources,
      boolean common,
      @Nullable RelDataType widenedTo) {

    SqlNode toSql(SqlParserPos pos) {
      return sources.size() == 1 && widenedTo == null
          ? new SqlIdentifier(sources.get(0), pos)
          : toSql(pos, source -> source);
    }

    SqlNode toSql(SqlParserPos pos, Function<SqlIdentifier, SqlNode> reference) {
      List<SqlNode> names =
          Each.map(sources, source -> reference.apply(new SqlIdentifier(source, pos)));
      SqlNode value =
          names.size() == 1 ? names.get(0) : SqlStdOperatorTable.COALESCE.createCall(pos, names);
      return widenedTo == null ? value : SqlTrees.cast(value, widenedTo);
    }

    /** The column that replaces this one, from a join's left, and its namesake from the right. */
    Column mergedWith(Column right, JoinType join, @Nullable RelDataType commonType) {
      List<List<String>> merged =
          switch (join) {
            case RIGHT -> right.sources;
            case FULL -> Stream.concat(sources.stream(), right.sources.stream()).toList();
            default -> sources;
          };
      Column kept = join == JoinType.RIGHT ? right : this;
      boolean widens =
          commonType != null
              && !SqlTypeUtil.isCharacter(commonType)
              && !SqlTypeUtil.equalSansNullability(commonType, kept.type);
      return commonType != null && widens
          ? new Column(name, commonType, merged, true, commonType)
          : new Column(
              name, kept.type, merged, true, join == JoinType.FULL ? null : kept.widenedTo);
    }
  }

  private final List<Column> columns;
  private final boolean caseSensitive;
  private @Nullable Map<String, List<Column>> byName;

  FromColumns(List<Column> columns, boolean caseSensitive) {
    this.columns = columns;
    this.caseSensitive = caseSensitive;
  }

  static List<Column> ofTable(String alias, RelDataType rowType) {
    List<Column> columns = new ArrayList<>();
    for (RelDataTypeField field : rowType.getFieldList()) {
      List<List<String>> source = List.of(ImmutableList.of(alias, field.getName()));
      columns.add(new Column(field.getName(), field.getType(), source, false, null));
    }
    return columns;
  }

  List<Column> all() {
    return columns;
  }

  /** The columns of a name: none if it is unknown, several if it is ambiguous. */
  List<Column> named(String name) {
    if (byName == null) {
      byName = new HashMap<>();
      for (Column column : columns) {
        byName.computeIfAbsent(key(column.name), key -> new ArrayList<>(1)).add(column);
      }
    }
    return byName.getOrDefault(key(name), List.of());
  }

  private String key(String name) {
    return caseSensitive ? name : name.toLowerCase(Locale.ROOT);
  }
}
