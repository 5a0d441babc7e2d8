package dev.dovetail.planner.sql;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/**
 * The types that a factory made lately. Calcite makes each type and its digest anew, only to find
 * in a weak, shared table that it has one like it, and a short query asks for hundreds.
 *
 * <p>Each key has one slot, whose entry it replaces. So the table neither grows nor needs a lock.
 */
final class KnownTypes {
  private static final int SLOT_BITS = 11;

  /** What a type was made from. Objects are compared by identity, and numbers by value. */
  private record Entry(Object source, int first, int second, RelDataType type) {}

  private final AtomicReferenceArray<@Nullable Entry> slots =
      new AtomicReferenceArray<>(1 << SLOT_BITS);

  @Nullable RelDataType get(Object source, int first, int second) {
    Entry entry = slots.get(slot(source, first, second));
    return entry != null && entry.source == source && entry.first == first && entry.second == second
        ? entry.type
        : null;
  }

  RelDataType add(Object source, int first, int second, RelDataType type) {
    slots.set(slot(source, first, second), new Entry(source, first, second, type));
    return type;
  }

  private static int slot(Object source, int first, int second) {
    int hash = (System.identityHashCode(source) * 31 + first) * 31 + second;
    return (hash * 0x9E3779B9) >>> (Integer.SIZE - SLOT_BITS);
  }
}
