package dev.dovetail.jdbc.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dovetail.stats.Bucket;
import dev.dovetail.stats.ColumnStatistics;
import dev.dovetail.stats.CommonValue;
import dev.dovetail.stats.RowSample;
import dev.dovetail.stats.TableStatistics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** One table's statistics as JSON, with columns by name and values as text. */
final class StatisticsJson {
  private final RelDataType rowType;

  StatisticsJson(RelDataType rowType) {
    this.rowType = rowType;
  }

  void write(TableStatistics statistics, ObjectNode out) {
    put(out, "numRows", statistics.rowCount());
    put(out, "scannedRows", statistics.computedRowCount());
    for (ImmutableBitSet key : statistics.keys()) {
      ArrayNode names = out.withArrayProperty("keys").addArray();
      key.forEach(ordinal -> names.add(field(ordinal).getName()));
    }
    for (RelDataTypeField field : rowType.getFieldList()) {
      ColumnStatistics column = statistics.columns().get(field.getIndex());
      if (column != null) {
        write(
            column, field.getType(), out.withObjectProperty("columns").putObject(field.getName()));
      }
    }
    if (statistics.sample().size() > 0) {
      write(statistics.sample(), out.putObject("sample"));
    }
  }

  private static void write(ColumnStatistics column, RelDataType type, ObjectNode out) {
    put(out, "numDVs", column.distinctValues());
    put(out, "numNulls", column.nulls());
    put(out, "avgSize", column.averageSize());
    put(out, "maxSize", column.maxSize());
    if (!ValueText.supports(type)) {
      return;
    }
    if (column.low() != null) {
      out.put("lowValue", ValueText.format(column.low(), type));
    }
    if (column.high() != null) {
      out.put("highValue", ValueText.format(column.high(), type));
    }
    for (CommonValue common : column.commonValues()) {
      out.withArrayProperty("commonValues")
          .addArray()
          .add(ValueText.format(common.value(), type))
          .add(common.fraction());
    }
    for (Bucket bucket : column.histogram()) {
      out.withArrayProperty("histogram")
          .addArray()
          .add(ValueText.format(bucket.low(), type))
          .add(ValueText.format(bucket.high(), type))
          .add(bucket.fraction())
          .add(bucket.distinctValues())
          .add(bucket.skew());
    }
  }

  private void write(RowSample sample, ObjectNode out) {
    ArrayNode weights = out.putArray("weights");
    for (int row = 0; row < sample.size(); row++) {
      weights.add(sample.weight(row));
    }
    ObjectNode columns = out.putObject("columns");
    for (int ordinal : sample.columns()) {
      RelDataType type = field(ordinal).getType();
      if (ValueText.supports(type)) {
        ArrayNode values = columns.putArray(field(ordinal).getName());
        sample
            .column(ordinal)
            .forEach(v -> values.add(v == null ? null : ValueText.format(v, type)));
      }
    }
  }

  /** A count is written as a whole number, not as 8.589934592E9. */
  private static void put(ObjectNode out, String name, OptionalDouble figure) {
    if (figure.isEmpty()) {
      return;
    }
    long whole = (long) figure.getAsDouble();
    if ((double) whole == figure.getAsDouble()) {
      out.put(name, whole);
    } else {
      out.put(name, figure.getAsDouble());
    }
  }

  TableStatistics read(JsonNode in) {
    Map<Integer, ColumnStatistics> columns = new TreeMap<>();
    for (Map.Entry<String, JsonNode> column : in.path("columns").properties()) {
      RelDataTypeField field = field(column.getKey());
      columns.put(field.getIndex(), readColumn(column.getValue(), field.getType()));
    }
    List<ImmutableBitSet> keys = new ArrayList<>();
    for (JsonNode names : in.path("keys")) {
      ImmutableBitSet.Builder key = ImmutableBitSet.builder();
      names.forEach(name -> key.set(field(name.asText()).getIndex()));
      keys.add(key.build());
    }
    RowSample sample = in.has("sample") ? readSample(in.get("sample")) : RowSample.EMPTY;
    return new TableStatistics(
        figure(in, "numRows"), columns, keys, sample, figure(in, "scannedRows"));
  }

  private static ColumnStatistics readColumn(JsonNode in, RelDataType type) {
    List<CommonValue> common = new ArrayList<>();
    for (JsonNode pair : in.path("commonValues")) {
      common.add(
          new CommonValue(
              ValueText.parse(pair.required(0).asText(), type), number(pair.required(1))));
    }
    List<Bucket> histogram = new ArrayList<>();
    for (JsonNode bucket : in.path("histogram")) {
      histogram.add(
          new Bucket(
              ValueText.parse(bucket.required(0).asText(), type),
              ValueText.parse(bucket.required(1).asText(), type),
              number(bucket.required(2)),
              number(bucket.required(3)),
              number(bucket.required(4))));
    }
    return new ColumnStatistics(
        figure(in, "numDVs"),
        figure(in, "numNulls"),
        value(in.path("lowValue"), type),
        value(in.path("highValue"), type),
        figure(in, "avgSize"),
        figure(in, "maxSize"),
        common,
        histogram);
  }

  private RowSample readSample(JsonNode in) {
    JsonNode weightList = in.required("weights");
    double[] weights = new double[weightList.size()];
    for (int row = 0; row < weights.length; row++) {
      weights[row] = number(weightList.get(row));
    }
    Map<Integer, List<@Nullable Object>> columns = new TreeMap<>();
    for (Map.Entry<String, JsonNode> column : in.path("columns").properties()) {
      RelDataTypeField field = field(column.getKey());
      List<@Nullable Object> values = new ArrayList<>();
      column.getValue().forEach(text -> values.add(value(text, field.getType())));
      columns.put(field.getIndex(), values);
    }
    return RowSample.weighted(columns, weights);
  }

  private static @Nullable Object value(JsonNode text, RelDataType type) {
    return text.isNull() || text.isMissingNode() ? null : ValueText.parse(text.asText(), type);
  }

  private static OptionalDouble figure(JsonNode in, String name) {
    return in.has(name) ? OptionalDouble.of(number(in.get(name))) : OptionalDouble.empty();
  }

  private static double number(JsonNode node) {
    if (!node.isNumber()) {
      throw new IllegalArgumentException(node + " is not a number");
    }
    return node.doubleValue();
  }

  private RelDataTypeField field(int ordinal) {
    return rowType.getFieldList().get(ordinal);
  }

  private RelDataTypeField field(String name) {
    RelDataTypeField field = rowType.getField(name, true, false);
    if (field == null) {
      throw new IllegalArgumentException("its statistics name an unknown column, " + name);
    }
    return field;
  }
}
