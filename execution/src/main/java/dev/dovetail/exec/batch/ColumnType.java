package dev.dovetail.exec.batch;

import dev.dovetail.collect.Each;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * A column's SQL type, as far as running a query needs it: which vector holds it, and how its
 * values turn into boxed ones. Those are Calcite's internal values, but for {@link TimeValues}.
 *
 * @param precision the digits of a DECIMAL, the most characters of text, the fraction digits of a
 *     time; -1 where there is none
 * @param scale the fraction digits of a DECIMAL, otherwise 0
 * @param parts the fields of a row, the element of a collection, or the key and value of a map
 */
public record ColumnType(SqlTypeName name, int precision, int scale, List<ColumnType> parts)
    implements Serializable {
  private static final int CALCITE_DECIMAL_DIGITS = 19;

  public static final ColumnType BOOLEAN = of(SqlTypeName.BOOLEAN);
  public static final ColumnType BIGINT = of(SqlTypeName.BIGINT);
  public static final ColumnType DOUBLE = of(SqlTypeName.DOUBLE);
  public static final ColumnType VARCHAR = of(SqlTypeName.VARCHAR);

  /** Which class of vector holds a type. */
  public enum Layout {
    /** Always a {@link LongVector}. */
    LONG,
    /** A {@link LongVector} of unscaled values, or a {@link WideVector} when one does not fit. */
    DECIMAL,
    /** A {@link DoubleVector}. */
    DOUBLE,
    /** A {@link TextVector}. */
    TEXT,
    /** An {@link ObjectVector}. */
    OBJECT
  }

  /** Creates a type without parts. */
  public ColumnType(SqlTypeName name, int precision, int scale) {
    this(name, precision, scale, List.of());
  }

  public static ColumnType of(SqlTypeName name) {
    return new ColumnType(name, RelDataType.PRECISION_NOT_SPECIFIED, 0);
  }

  public static ColumnType of(RelDataType type) {
    SqlTypeName name = type.isStruct() ? SqlTypeName.ROW : type.getSqlTypeName();
    if (name == SqlTypeName.DECIMAL && type.getScale() == RelDataType.SCALE_NOT_SPECIFIED) {
      // A Java field of class BigDecimal: each value brings its own scale.
      return of(SqlTypeName.ANY);
    }
    int precision = name.allowsPrec() ? type.getPrecision() : RelDataType.PRECISION_NOT_SPECIFIED;
    return new ColumnType(
        name, precision, name == SqlTypeName.DECIMAL ? type.getScale() : 0, parts(type));
  }

  private static List<ColumnType> parts(RelDataType type) {
    if (type.isStruct()) {
      return ofFields(type);
    } else if (type.getKeyType() != null && type.getValueType() != null) {
      return List.of(of(type.getKeyType()), of(type.getValueType()));
    }
    return type.getComponentType() == null ? List.of() : List.of(of(type.getComponentType()));
  }

  /** Whether this type, or some part of it, is one of {@link TimeValues}. */
  public boolean hasTimes() {
    return TimeValues.isMicros(name) || Each.any(parts, ColumnType::hasTimes);
  }

  /** Returns a row, collection or map of this type with a function applied to each of its parts. */
  public Object mapParts(Object value, PartFunction function) {
    if (value instanceof Map<?, ?> entries) {
      Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
      entries.forEach((key, item) -> map.put(function.apply(0, key), function.apply(1, item)));
      return map;
    }
    @Nullable Object[] items =
        value instanceof Object[] array ? array : ((Collection<?>) value).toArray();
    @Nullable Object[] mapped = new Object[items.length];
    Arrays.setAll(mapped, i -> function.apply(name == SqlTypeName.ROW ? i : 0, items[i]));
    return name == SqlTypeName.ROW && value instanceof Object[] ? mapped : Arrays.asList(mapped);
  }

  /** Changes a value whose type is one of the {@link #parts}. */
  public interface PartFunction {
    @Nullable Object apply(int part, @Nullable Object value);
  }

  /** Returns the types of a row's fields. */
  public static List<ColumnType> ofFields(RelDataType rowType) {
    return Each.map(rowType.getFieldList(), field -> of(field.getType()));
  }

  /** Returns this type, which must not be a collection, row or interval, as Calcite's. */
  public RelDataType toRelDataType(RelDataTypeFactory typeFactory, boolean nullable) {
    RelDataType type;
    if (name == SqlTypeName.DECIMAL) {
      type = typeFactory.createSqlType(name, precision, scale);
    } else {
      type =
          precision < 0
              ? typeFactory.createSqlType(name)
              : typeFactory.createSqlType(name, precision);
    }
    return typeFactory.createTypeWithNullability(type, nullable);
  }

  /**
   * The type whose range a sum or a product of this type must keep to. Calcite's default type
   * system gives them 19 digits however many they need, and a host's own code does not hold them to
   * that.
   */
  public ColumnType rangeOfResults() {
    return name == SqlTypeName.DECIMAL && precision == CALCITE_DECIMAL_DIGITS
        ? new ColumnType(name, 2 * CALCITE_DECIMAL_DIGITS, scale)
        : this;
  }

  public Layout layout() {
    return switch (name) {
      case BOOLEAN,
          TINYINT,
          SMALLINT,
          INTEGER,
          BIGINT,
          DATE,
          TIME,
          TIMESTAMP,
          TIME_WITH_LOCAL_TIME_ZONE,
          TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          Layout.LONG;
      case DECIMAL -> Layout.DECIMAL;
      case REAL, FLOAT, DOUBLE -> Layout.DOUBLE;
      case CHAR, VARCHAR -> Layout.TEXT;
      default -> SqlTypeName.INTERVAL_TYPES.contains(name) ? Layout.LONG : Layout.OBJECT;
    };
  }

  /** Returns the boxed value for a position of a vector of this type. */
  public @Nullable Object get(Vector vector, int position) {
    if (vector.isNull(position)) {
      return null;
    } else if (vector instanceof LongVector longs) {
      return box(longs.values[position]);
    } else if (vector instanceof TextVector text) {
      return text.string(position);
    } else if (vector instanceof DoubleVector doubles) {
      double value = doubles.values[position];
      return name == SqlTypeName.REAL ? (Object) (float) value : (Object) value;
    } else if (vector instanceof WideVector wide) {
      return new BigDecimal(wide.values[position], scale);
    }
    return ((ObjectVector) vector).get(position);
  }

  /** Returns a view of a vector of this type, which boxes a value each time that it is read. */
  public List<@Nullable Object> listOf(Vector vector) {
    return new AbstractList<@Nullable Object>() {
      @Override
      public @Nullable Object get(int position) {
        return ColumnType.this.get(vector, position);
      }

      @Override
      public int size() {
        return vector.length();
      }
    };
  }

  /** Returns the boxed value for what a {@link LongVector} of this type holds. */
  public Object box(long value) {
    return switch (name) {
      case BOOLEAN -> value != 0;
      case TINYINT -> (byte) value;
      case SMALLINT -> (short) value;
      case INTEGER,
          DATE,
          TIME_WITH_LOCAL_TIME_ZONE,
          INTERVAL_YEAR,
          INTERVAL_YEAR_MONTH,
          INTERVAL_MONTH ->
          (int) value;
      case DECIMAL -> BigDecimal.valueOf(value, scale);
      case BIGINT -> value;
      default -> TimeValues.isMicros(name) ? TimeValues.box(value, name) : value;
    };
  }

  /** Returns what a {@link LongVector} of this type, which is no DECIMAL, holds for a value. */
  public long unbox(Object value) {
    return JavaValues.toLong(value, this);
  }

  /** Returns a vector of some boxed values. */
  public Vector vectorOf(List<? extends @Nullable Object> values) {
    VectorBuilder builder = VectorBuilder.of(this, values.size());
    values.forEach(builder::appendValue);
    return builder.build();
  }

  /** As {@link #vectorOf(List)}, and faster for many values. */
  public Vector vectorOf(@Nullable Object[] values) {
    boolean isLongs = layout() == Layout.LONG || layout() == Layout.DECIMAL;
    Vector longs = isLongs ? JavaValues.toLongs(values, this) : null;
    if (longs != null) {
      return longs;
    }
    VectorBuilder builder = VectorBuilder.of(this, values.length);
    for (Object value : values) {
      builder.appendValue(value);
    }
    return builder.build();
  }

  /** Returns a vector of {@code count} NULLs. */
  public Vector nulls(int count) {
    return vectorOf(Collections.singletonList(null)).repeat(0, count);
  }

  /** A record's own is slow until it has been compiled, and compiling a query compares many. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ColumnType type
        && name == type.name
        && precision == type.precision
        && scale == type.scale
        && parts.equals(type.parts);
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, precision, scale, parts);
  }

  @Override
  public String toString() {
    if (name == SqlTypeName.DECIMAL) {
      return "DECIMAL(" + precision + ", " + scale + ")";
    }
    return name.getSpaceName();
  }
}
