package dev.dovetail.exec.sort;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.DoubleVector;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.TextEntries;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.WideVector;
import java.io.Serializable;
import java.math.BigInteger;
import java.util.List;

/** One column of an ORDER BY. */
public record SortKey(int column, boolean descending, boolean nullsFirst) implements Serializable {
  /** How many bytes of text a prefix holds. Its last byte says how many of those exist. */
  static final int PREFIX_BYTES = 7;

  /** Orders two rows by a list of keys. */
  public static int compare(List<SortKey> keys, Batch left, int i, Batch right, int j) {
    for (int k = 0; k < keys.size(); k++) {
      SortKey key = keys.get(k);
      Vector a = left.column(key.column);
      Vector b = right.column(key.column);
      int order = Keys.compare(a, i, b, j);
      if (order != 0) {
        boolean reversed = (a.isNull(i) || b.isNull(j)) ? key.nullsFirst : key.descending;
        return reversed ? -Integer.signum(order) : order;
      }
    }
    return 0;
  }

  /** A long that orders rows as this key does, except that different values may share one. */
  public long prefix(Batch batch, int row) {
    Vector values = batch.column(column);
    if (values.isNull(row)) {
      return nullsFirst ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    return prefix(values, row, 0);
  }

  /** The prefix of a value that is not NULL; for text, of what follows {@code skip} bytes. */
  long prefix(Vector values, int row, int skip) {
    long ascending = 0;
    if (values instanceof LongVector longs) {
      ascending = longs.values()[row];
    } else if (values instanceof TextVector text) {
      ascending = textPrefix(text.entries(), text.entry(row), skip);
    } else if (values instanceof DoubleVector doubles) {
      ascending = Keys.sortableBits(doubles.values()[row]);
    } else if (values instanceof WideVector wide) {
      BigInteger value = wide.values()[row];
      ascending =
          value.bitLength() < Long.SIZE
              ? value.longValue()
              : value.signum() < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    return descending ? ~ascending : ascending;
  }

  private static long textPrefix(TextEntries entries, int entry, int skip) {
    int length = Math.min(PREFIX_BYTES, entries.byteLength(entry) - skip);
    return ((entries.word(entry, skip) & ~0xFFL) | length) ^ Long.MIN_VALUE;
  }
}
