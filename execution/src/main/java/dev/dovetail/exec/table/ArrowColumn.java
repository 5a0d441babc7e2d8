package dev.dovetail.exec.table;

import dev.dovetail.exec.adapter.BatchTable;
import dev.dovetail.exec.adapter.BatchTable.Format;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.DoubleVector;
import dev.dovetail.exec.batch.LongBuilder;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.TextEntries;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.TimeValues;
import dev.dovetail.exec.batch.Vector;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** Copies stretches of a column in Arrow's layout into vectors. */
final class ArrowColumn {
  private static final int NANOS_PER_MICRO = 1000;

  private final String name;
  private final ColumnType type;
  private final Format format;
  private final ByteBuffer validity;
  private final @Nullable ByteBuffer offsets;
  private final ByteBuffer values;

  /** Fails unless the buffers hold that many rows of the type. There is at least one row. */
  ArrowColumn(String name, ColumnType type, BatchTable.Column column, int rows) {
    this.name = name;
    this.type = type;
    this.format = column.format();
    if (!sqlTypes(format).contains(type.name())) {
      throw fault("cannot be read as " + type);
    }
    List<ByteBuffer> buffers =
        column.buffers().stream().map(each -> each.slice().order(ByteOrder.LITTLE_ENDIAN)).toList();
    int expected = bits(format) == 0 ? 3 : 2;
    if (buffers.size() != expected) {
      throw fault("has " + buffers.size() + " buffers, not " + expected);
    }
    this.validity = buffers.get(0);
    this.offsets = bits(format) == 0 ? buffers.get(1) : null;
    this.values = buffers.get(expected - 1);
    if ((validity.hasRemaining() && (long) Byte.SIZE * validity.limit() < rows)
        || (offsets != null && offsets.limit() / Integer.BYTES <= rows)
        || (long) Byte.SIZE * values.limit() < (long) bits(format) * rows) {
      throw fault("has a buffer that is too short for " + rows + " rows");
    }
  }

  private static List<SqlTypeName> sqlTypes(Format format) {
    return switch (format) {
      case BIT -> List.of(SqlTypeName.BOOLEAN);
      case TINYINT -> List.of(SqlTypeName.TINYINT);
      case SMALLINT -> List.of(SqlTypeName.SMALLINT);
      case INT -> List.of(SqlTypeName.INTEGER);
      case BIGINT -> List.of(SqlTypeName.BIGINT);
      case FLOAT4 -> List.of(SqlTypeName.REAL);
      case FLOAT8 -> List.of(SqlTypeName.DOUBLE, SqlTypeName.FLOAT);
      case DECIMAL -> List.of(SqlTypeName.DECIMAL);
      case DATEDAY -> List.of(SqlTypeName.DATE);
      case TIMEMILLI, TIMEMICRO -> List.of(SqlTypeName.TIME);
      case TIMESTAMPSEC, TIMESTAMPMILLI, TIMESTAMPMICRO, TIMESTAMPNANO ->
          List.of(SqlTypeName.TIMESTAMP);
      case VARCHAR -> SqlTypeName.CHAR_TYPES;
      case VARBINARY -> SqlTypeName.BINARY_TYPES;
    };
  }

  /** The size of a value, or 0 if offsets tell it. */
  private static int bits(Format format) {
    return switch (format) {
      case VARCHAR, VARBINARY -> 0;
      case BIT -> 1;
      case TINYINT -> Byte.SIZE;
      case SMALLINT -> Short.SIZE;
      case INT, FLOAT4, DATEDAY, TIMEMILLI -> Integer.SIZE;
      case DECIMAL -> 2 * Long.SIZE;
      default -> Long.SIZE;
    };
  }

  /** Returns the bytes of the text or binary values of some rows. */
  int variableBytes(int from, int count) {
    int start = offset(from);
    int end = offset(from + count);
    if (start < 0 || end < start || end > values.limit()) {
      throw fault("has offsets that fall, or lie outside its values");
    }
    return end - start;
  }

  private int offset(int row) {
    return offsets == null ? 0 : offsets.getInt(row * Integer.BYTES);
  }

  Vector read(int from, int count) {
    boolean[] nulls = nulls(from, count);
    return switch (type.layout()) {
      case LONG -> new LongVector(inOwnUnit(integers(from, count), nulls), nulls, count);
      case DECIMAL -> decimals(from, count, nulls);
      case DOUBLE -> new DoubleVector(doubles(from, count), nulls, count);
      case TEXT -> new TextVector(entries(from, count), null, nulls, count);
      case OBJECT -> binaries(entries(from, count), nulls);
    };
  }

  private boolean @Nullable [] nulls(int from, int count) {
    boolean[] nulls = null;
    for (int i = 0; validity.hasRemaining() && i < count; i++) {
      if (bit(validity, from + i) == 0) {
        nulls = nulls == null ? new boolean[count] : nulls;
        nulls[i] = true;
      }
    }
    return nulls;
  }

  private static int bit(ByteBuffer bitmap, int index) {
    return (bitmap.get(index / Byte.SIZE) >> (index % Byte.SIZE)) & 1;
  }

  private long[] integers(int from, int count) {
    long[] longs = new long[count];
    switch (bits(format)) {
      case 1 -> Arrays.setAll(longs, i -> bit(values, from + i));
      case Byte.SIZE -> Arrays.setAll(longs, i -> values.get(from + i));
      case Short.SIZE -> Arrays.setAll(longs, i -> values.getShort((from + i) * Short.BYTES));
      case Integer.SIZE -> {
        for (int i = 0; i < count; i++) {
          longs[i] = values.getInt((from + i) * Integer.BYTES);
        }
      }
      default -> values.asLongBuffer().get(from, longs);
    }
    return longs;
  }

  /** Turns times into microseconds, in place. */
  private long[] inOwnUnit(long[] longs, boolean @Nullable [] nulls) {
    long factor =
        switch (format) {
          case TIMESTAMPSEC -> TimeValues.MICROS_PER_SECOND;
          case TIMEMILLI, TIMESTAMPMILLI -> TimeValues.MICROS_PER_MILLI;
          default -> 1;
        };
    boolean isNanos = format == Format.TIMESTAMPNANO;
    for (int i = 0; (isNanos || factor > 1) && i < longs.length; i++) {
      long time = nulls != null && nulls[i] ? 0 : longs[i];
      if (isNanos && time % NANOS_PER_MICRO != 0) {
        throw fault("has a value with digits finer than microseconds");
      } else if (time > Long.MAX_VALUE / factor || time < Long.MIN_VALUE / factor) {
        throw fault("has a value that is out of range");
      }
      longs[i] = isNanos ? time / NANOS_PER_MICRO : time * factor;
    }
    return longs;
  }

  private Vector decimals(int from, int count, boolean @Nullable [] nulls) {
    LongBuilder decimals = new LongBuilder(type, count);
    for (int i = 0; i < count; i++) {
      int at = (from + i) * 2 * Long.BYTES;
      long low = values.getLong(at);
      long high = values.getLong(at + Long.BYTES);
      if (nulls != null && nulls[i]) {
        decimals.appendNull();
      } else if (high == low >> (Long.SIZE - 1)) {
        decimals.appendLong(low);
      } else {
        decimals.appendUnscaled(
            new BigInteger(ByteBuffer.allocate(2 * Long.BYTES).putLong(high).putLong(low).array()));
      }
    }
    return decimals.build();
  }

  private double[] doubles(int from, int count) {
    double[] doubles = new double[count];
    if (format == Format.FLOAT4) {
      Arrays.setAll(doubles, i -> values.getFloat((from + i) * Float.BYTES));
    } else {
      values.asDoubleBuffer().get(from, doubles);
    }
    return doubles;
  }

  private TextEntries entries(int from, int count) {
    byte[] bytes = new byte[variableBytes(from, count)];
    values.get(offset(from), bytes);
    int[] ends = new int[count + 1];
    for (int i = 0; i < count; i++) {
      ends[i + 1] = ends[i] + variableBytes(from + i, 1);
    }
    return TextEntries.of(bytes, ends, count);
  }

  private Vector binaries(TextEntries entries, boolean @Nullable [] nulls) {
    int[] ends = entries.offsets();
    @Nullable Object[] binaries = new Object[entries.size()];
    for (int i = 0; i < binaries.length; i++) {
      if (nulls == null || !nulls[i]) {
        binaries[i] = new ByteString(Arrays.copyOfRange(entries.bytes(), ends[i], ends[i + 1]));
      }
    }
    return type.vectorOf(binaries);
  }

  private DataException fault(String what) {
    return new DataException(
        "The adapter's column %s, in format %s, %s".formatted(name, format, what));
  }
}
