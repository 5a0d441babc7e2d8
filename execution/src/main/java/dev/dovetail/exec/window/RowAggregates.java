package dev.dovetail.exec.window;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import dev.dovetail.exec.batch.ObjectValues;
import dev.dovetail.exec.enumerable.CalciteAggregate;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.memory.UnspillableMemory;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.schema.impl.AggregateFunctionImpl;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlUserDefinedAggFunction;
import org.jspecify.annotations.Nullable;

/** The aggregates that collect their rows, and those that only Calcite knows, such as a user's. */
final class RowAggregates {
  /** Text grows in a buffer that doubles, and is then copied to a string and to a vector. */
  private static final int BYTES_PER_CHAR = 4;

  private RowAggregates() {}

  /** {@code input} gives the types of the call's columns. */
  static RowAggregate of(AggregateCall call, RelNode input) {
    boolean nullIfEmpty = call.getType().isNullable();
    SqlKind kind = call.getAggregation().getKind();
    if (kind == SqlKind.LISTAGG && SqlTypeUtil.isCharacter(call.getType())) {
      return (rows, context, unspillable) -> join(rows, unspillable);
    } else if (kind == SqlKind.COLLECT || kind == SqlKind.ARRAY_AGG) {
      boolean keepsNulls = kind == SqlKind.ARRAY_AGG && !call.ignoreNulls();
      return (rows, context, unspillable) -> {
        List<@Nullable Object> values = new ArrayList<>();
        for (@Nullable Object[] row : rows) {
          if (keepsNulls || row[0] != null) {
            unspillable.add(ObjectValues.byteSize(row[0]));
            values.add(row[0]);
          }
        }
        return values.isEmpty() && nullIfEmpty ? null : values;
      };
    } else if (kind == SqlKind.FUSION || kind == SqlKind.ARRAY_CONCAT_AGG) {
      return (rows, context, unspillable) ->
          orEmpty(concatenate(charged(rows, unspillable)), nullIfEmpty);
    } else if (kind == SqlKind.INTERSECTION) {
      return (rows, context, unspillable) -> orEmpty(intersect(rows), nullIfEmpty);
    }
    return new ByCalcite(new CalciteAggregate(call, input), keepsRows(call.getAggregation()));
  }

  /** It holds a part of the plan, and so cannot be serialized. */
  record ByCalcite(CalciteAggregate code, boolean keepsRows) implements RowAggregate {
    @Override
    public @Nullable Object apply(
        Iterable<@Nullable Object[]> rows, Context context, UnspillableMemory unspillable) {
      return code.apply(keepsRows ? charged(rows, unspillable) : rows, context.data());
    }
  }

  private static @Nullable String join(
      Iterable<@Nullable Object[]> rows, UnspillableMemory unspillable) {
    StringBuilder text = null;
    for (@Nullable Object[] row : rows) {
      if (row[0] != null) {
        String separator = text == null ? "" : row.length == 1 ? "," : Objects.toString(row[1], "");
        String value = row[0].toString();
        unspillable.add(BYTES_PER_CHAR * ((long) separator.length() + value.length()));
        text = text == null ? new StringBuilder(value) : text.append(separator).append(value);
      }
    }
    return text == null ? null : text.toString();
  }

  /** Each element as often as the multiset that has it least often. */
  private static @Nullable Object intersect(Iterable<@Nullable Object[]> rows) {
    List<@Nullable Object> common = null;
    for (@Nullable Object[] row : rows) {
      if (row[0] instanceof List<?> elements) {
        Multiset<@Nullable Object> others = HashMultiset.create();
        elements.forEach(element -> others.add(ObjectValues.canonical(element)));
        common = common == null ? new ArrayList<>(elements) : common;
        common.removeIf(element -> !others.remove(ObjectValues.canonical(element)));
      }
    }
    return common;
  }

  private static @Nullable Object concatenate(Iterable<@Nullable Object[]> rows) {
    List<@Nullable Object> all = null;
    for (@Nullable Object[] row : rows) {
      if (row[0] instanceof List<?> elements) {
        all = all == null ? new ArrayList<>() : all;
        all.addAll(elements);
      }
    }
    return all;
  }

  private static @Nullable Object orEmpty(@Nullable Object collection, boolean nullIfEmpty) {
    return collection == null && !nullIfEmpty ? List.of() : collection;
  }

  /** A user's function is taken to keep its rows if its state is a collection or text. */
  private static boolean keepsRows(SqlAggFunction function) {
    if (function instanceof SqlUserDefinedAggFunction user) {
      return user.function instanceof AggregateFunctionImpl known
          && Stream.of(Collection.class, Map.class, CharSequence.class)
              .anyMatch(holder -> holder.isAssignableFrom(known.accumulatorType));
    }
    return !EnumSet.of(SqlKind.BIT_AND, SqlKind.BIT_OR, SqlKind.BIT_XOR)
        .contains(function.getKind());
  }

  private static Iterable<@Nullable Object[]> charged(
      Iterable<@Nullable Object[]> rows, UnspillableMemory unspillable) {
    return Iterables.transform(
        rows,
        row -> {
          unspillable.add(ObjectValues.byteSize(row));
          return row;
        });
  }
}
