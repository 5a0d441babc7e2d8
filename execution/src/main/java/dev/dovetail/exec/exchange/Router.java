package dev.dovetail.exec.exchange;

import com.google.common.primitives.Ints;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.profile.NodeProfile;
import dev.dovetail.exec.spill.Buckets;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Decides which executor each row of a hash exchange goes to. For one thread.
 *
 * <p>As a rule that is the one its keys hash to. Where the receiving join allows it, rows that
 * cannot match are dropped or dealt out evenly, and so are the probe rows of a hot key: one that a
 * sample of the batch shows to be more than half an executor's fair share. Those rows name the
 * executor that owns their key, whose build rows the receiver then reads as it would a broadcast.
 */
public final class Router {
  private static final int SAMPLE_ROWS = 128;

  /** Fewer sightings than this may be chance. */
  private static final int MIN_SIGHTINGS = 8;

  /** Rows on their way to an executor, and the executor that their keys hash to. */
  public record Parcel(Batch batch, int executor, int keyOwner) {}

  private final int executors;
  private final int[] keys;
  private final Exchange.Skew skew;
  private final NodeProfile profile;
  private int turn;

  public Router(Exchange exchange, int executors, NodeProfile profile) {
    this.executors = executors;
    this.keys = Ints.toArray(exchange.keys());
    this.skew = exchange.skew();
    this.profile = profile;
  }

  public void route(Batch input, Consumer<Parcel> out) {
    Batch batch = skew.nulls() == Exchange.NullKeys.HASH ? input : withoutNullKeys(input, out);
    int count = batch.size();
    long[] hashes = new long[count];
    Keys.hash(batch.columns(keys), batch.selection(), count, hashes);
    int[] targets = new int[count];
    for (int i = 0; i < count; i++) {
      targets[i] = owner(hashes[i]);
    }
    long[] hot = skew.splitsHotKeys() ? hotHashes(hashes) : new long[0];
    for (int h = 0; h < hot.length; h++) {
      for (int i = 0; i < count; i++) {
        targets[i] = hashes[i] == hot[h] ? executors + h : targets[i];
      }
    }
    Buckets buckets = Buckets.of(batch.selection(), count, targets, executors + hot.length);
    for (int executor = 0; executor < executors; executor++) {
      if (buckets.size(executor) > 0) {
        Batch rows = batch.gather(buckets.rows(executor), buckets.size(executor));
        out.accept(new Parcel(rows, executor, executor));
      }
    }
    for (int h = 0; h < hot.length; h++) {
      spread(batch, buckets.rows(executors + h), owner(hot[h]), out);
    }
  }

  private int owner(long hash) {
    return (int) (((hash >>> 32) * executors) >>> 32);
  }

  private Batch withoutNullKeys(Batch batch, Consumer<Parcel> out) {
    Batch rest = batch;
    for (int key : skew.strictKeys()) {
      Vector column = batch.column(key);
      if (column.nulls() != null) {
        if (skew.nulls() == Exchange.NullKeys.SPREAD) {
          int[] nulls =
              IntStream.range(0, rest.size()).map(rest::position).filter(column::isNull).toArray();
          spread(batch, nulls, 0, out);
        }
        int[] kept = new int[rest.size()];
        rest = batch.select(kept, Selections.notNull(column, rest.selection(), rest.size(), kept));
      }
    }
    return rest;
  }

  private long[] hotHashes(long[] hashes) {
    if (hashes.length < 2 * SAMPLE_ROWS) {
      return new long[0];
    }
    long[] sample = new long[SAMPLE_ROWS];
    for (int i = 0; i < SAMPLE_ROWS; i++) {
      // Even steps could fall in with a period of the data.
      sample[i] = hashes[(int) (((Keys.hash(i + 1) >>> 32) * hashes.length) >>> 32)];
    }
    Arrays.sort(sample);
    int sightings = Math.max(MIN_SIGHTINGS, SAMPLE_ROWS / executors / 2);
    return IntStream.rangeClosed(0, SAMPLE_ROWS - sightings)
        .filter(
            i -> sample[i] == sample[i + sightings - 1] && (i == 0 || sample[i] != sample[i - 1]))
        .mapToLong(i -> sample[i])
        .toArray();
  }

  /** Deals rows to the executors in turn, in pieces that are worth a batch. */
  private void spread(Batch batch, int[] rows, int keyOwner, Consumer<Parcel> out) {
    int piece = Math.max(SAMPLE_ROWS, (rows.length + executors - 1) / executors);
    for (int from = 0; from < rows.length; from += piece) {
      int[] part = Arrays.copyOfRange(rows, from, Math.min(rows.length, from + piece));
      out.accept(new Parcel(batch.gather(part, part.length), turn, keyOwner));
      turn = (turn + 1) % executors;
    }
    profile.addSpread(rows.length);
  }
}
