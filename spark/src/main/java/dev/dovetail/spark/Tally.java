package dev.dovetail.spark;

import com.google.common.collect.Sets;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one sender, or a whole stage, put out.
 *
 * @param bytes as sent, compressed
 * @param digest a sum over the rows, of the hash of each with the partition that it went to
 * @param keys blocks of the columns that runtime filters are made of; null if they were too many
 */
record Tally(
    long rows,
    long plainBytes,
    long bytes,
    long digest,
    long spreadRows,
    Set<Long> hotKeys,
    @Nullable List<byte[]> keys)
    implements Serializable {
  Tally plus(Tally other) {
    return new Tally(
        rows + other.rows,
        plainBytes + other.plainBytes,
        bytes + other.bytes,
        digest + other.digest,
        spreadRows + other.spreadRows,
        Set.copyOf(Sets.union(hotKeys, other.hotKeys)),
        keys == null || other.keys == null
            ? null
            : Stream.concat(keys.stream(), other.keys.stream()).toList());
  }
}
