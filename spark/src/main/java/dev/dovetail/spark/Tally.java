package dev.dovetail.spark;

import com.google.common.collect.Sets;
import java.io.Serializable;
import java.util.Set;

/**
 * What one sender, or a whole stage, put out.
 *
 * @param bytes as sent, compressed
 * @param digest a sum over the rows, of the hash of each with the partition that it went to
 */
record Tally(
    long rows, long plainBytes, long bytes, long digest, long spreadRows, Set<Long> hotKeys)
    implements Serializable {
  static final Tally NONE = new Tally(0, 0, 0, 0, 0, Set.of());

  Tally plus(Tally other) {
    return new Tally(
        rows + other.rows,
        plainBytes + other.plainBytes,
        bytes + other.bytes,
        digest + other.digest,
        spreadRows + other.spreadRows,
        Set.copyOf(Sets.union(hotKeys, other.hotKeys)));
  }
}
