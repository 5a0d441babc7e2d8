package dev.dovetail.connector.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.DictionaryBuilder;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.expr.Expression;
import java.math.BigDecimal;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.calcite.DataContexts;
import org.apache.calcite.sql.type.SqlTypeName;

/** The columns whose values are in the names of folders, such as {@code dt=2026-10-02}. */
record Partitioning(List<FileColumn> columns) {
  /** How Hive and DuckDB name the folder for NULL. */
  private static final Set<String> NULL_NAMES = Set.of("__HIVE_DEFAULT_PARTITION__", "NULL");

  /** An integer that prints back as it was written, which 007 does not. */
  private static final Pattern INTEGER = Pattern.compile("0|-?[1-9][0-9]{0,17}");

  private static final Pattern DATE = Pattern.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}");

  /** A percent sign that starts no escape. */
  private static final Pattern BARE_PERCENT = Pattern.compile("%(?![0-9A-Fa-f]{2})");

  /**
   * Takes the columns from all files' folders, and their types from their values unless declared.
   */
  static Partitioning infer(List<DataFile> files, List<FileColumn> declared) {
    Map<String, String> names = new LinkedHashMap<>();
    for (DataFile file : files) {
      pairs(file).keySet().forEach(name -> names.putIfAbsent(name.toLowerCase(Locale.ROOT), name));
    }
    List<FileColumn> columns = new ArrayList<>();
    for (String name : names.values()) {
      int position = TableLayout.indexOf(declared, name);
      columns.add(
          position >= 0
              ? declared.get(position)
              : new FileColumn(name, inferType(name, files), true));
    }
    return new Partitioning(columns);
  }

  private static ColumnType inferType(String name, List<DataFile> files) {
    List<String> values =
        files.stream()
            .map(file -> text(file, name))
            .filter(value -> !NULL_NAMES.contains(value))
            .toList();
    if (!values.isEmpty() && values.stream().allMatch(INTEGER.asMatchPredicate())) {
      return ColumnType.BIGINT;
    }
    return !values.isEmpty() && values.stream().allMatch(DATE.asMatchPredicate())
        ? ColumnType.of(SqlTypeName.DATE)
        : ColumnType.VARCHAR;
  }

  /** Returns the name of a file's partition. */
  String name(DataFile file) {
    return columns.stream()
        .map(column -> column.name() + "=" + text(file, column.name()))
        .collect(Collectors.joining("/"));
  }

  /** Returns, for each column, a vector of the one value that it has in a file. */
  List<Vector> values(DataFile file) {
    try {
      return columns.stream().map(column -> parse(column, text(file, column.name()))).toList();
    } catch (DataException e) {
      throw new DataException(
          "The folders of " + file.path() + " do not fit the table: " + e.getMessage(), e);
    }
  }

  /** Returns the test of whether a file has the given values for some of the columns. */
  Predicate<DataFile> matcher(Map<String, String> wanted) {
    Map<Integer, Vector> parsed = new HashMap<>();
    wanted.forEach(
        (name, text) -> {
          int position = TableLayout.indexOf(columns, name);
          if (position < 0) {
            throw new DataException(
                name
                    + " is not one of the table's partition columns, "
                    + columns.stream().map(FileColumn::name).toList());
          }
          parsed.put(position, parse(columns.get(position), text));
        });
    return file -> {
      List<Vector> values = values(file);
      return parsed.entrySet().stream()
          .allMatch(entry -> Keys.equal(entry.getValue(), 0, values.get(entry.getKey()), 0));
    };
  }

  private static Vector parse(FileColumn column, String text) {
    ColumnType type = column.type();
    if (NULL_NAMES.contains(text)) {
      if (!column.nullable()) {
        throw new DataException("Column " + column.name() + " is NOT NULL");
      }
      return type.nulls(1);
    }
    TextVector written = (TextVector) ColumnType.VARCHAR.vectorOf(List.of(text));
    if (type.layout() == ColumnType.Layout.TEXT) {
      return DictionaryBuilder.encode(written);
    }
    Vector value =
        Expression.cast(ColumnType.VARCHAR, type)
            .orElseThrow(() -> new DataException("A partition column cannot have type " + type))
            .evaluator(DataContexts.EMPTY)
            .evaluate(new Batch(new Vector[] {written}, 1));
    if (SqlTypeName.EXACT_TYPES.contains(type.name())
        && new BigDecimal(text.trim()).stripTrailingZeros().scale() > type.scale()) {
      throw new DataException("'" + text + "' has more fraction digits than " + type + " holds");
    }
    return value;
  }

  private static String text(DataFile file, String column) {
    return pairs(file).entrySet().stream()
        .filter(pair -> pair.getKey().equalsIgnoreCase(column))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElseThrow(
            () ->
                new DataException(
                    "File "
                        + file.path()
                        + " is in no folder named "
                        + column
                        + "=..., as a partitioned table's files must be"));
  }

  private static Map<String, String> pairs(DataFile file) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String folder : file.folders()) {
      int equals = folder.indexOf('=');
      if (equals > 0) {
        pairs.put(unescape(folder.substring(0, equals)), unescape(folder.substring(equals + 1)));
      }
    }
    return pairs;
  }

  /** Undoes the escapes that writers put in folders' names, where a plus sign is no space. */
  private static String unescape(String name) {
    return URLDecoder.decode(
        BARE_PERCENT.matcher(name).replaceAll("%25").replace("+", "%2B"), UTF_8);
  }
}
