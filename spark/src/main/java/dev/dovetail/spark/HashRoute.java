package dev.dovetail.spark;

import com.google.common.primitives.Ints;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Keys;
import dev.dovetail.exec.exchange.Router;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.profile.NodeProfile;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ObjIntConsumer;

/**
 * One sender's side of a hash exchange.
 *
 * <p>The {@link Router} offers to spread any key that fills much of one batch. Here that costs a
 * copy of the key's build rows in every partition, and in sorted data every key may fill a batch.
 * So a key is split only once it has proved a large part of all that this sender has seen.
 */
final class HashRoute implements Routing.Route {
  private static final int MIN_HOT_ROWS = 2 * Batch.TARGET_ROWS;

  /** A key is hot if splitting it moves more than a partition's fair share divided by this. */
  private static final int FAIR_SHARE_DIVISOR = 4;

  private final Router router;
  private final int[] keys;
  private final List<Integer> strictKeys;
  private final boolean splitsHotKeys;
  private final int partitions;
  private final Map<Long, Long> offeredRows = new HashMap<>();
  private final Set<Long> hotKeys = new HashSet<>();
  private long rows;
  private long spreadRows;

  HashRoute(Exchange exchange, boolean splitsHotKeys, int partitions) {
    this.router = new Router(exchange, partitions, new NodeProfile(1));
    this.keys = Ints.toArray(exchange.keys());
    this.strictKeys = exchange.skew().strictKeys();
    this.splitsHotKeys = splitsHotKeys;
    this.partitions = partitions;
  }

  @Override
  public void send(Batch batch, ObjIntConsumer<Batch> out) {
    rows += batch.size();
    router.route(
        batch,
        parcel -> {
          boolean spreads = parcel.executor() != parcel.keyOwner() && maySpread(parcel.batch());
          spreadRows += spreads ? parcel.batch().size() : 0;
          out.accept(parcel.batch(), spreads ? parcel.executor() : parcel.keyOwner());
        });
  }

  @Override
  public Set<Long> hotKeys() {
    return Set.copyOf(hotKeys);
  }

  @Override
  public long spreadRows() {
    return spreadRows;
  }

  /** The rows all have a NULL that matches nothing, or all have one hash. */
  private boolean maySpread(Batch parcel) {
    int first = parcel.position(0);
    if (strictKeys.stream().anyMatch(key -> parcel.column(key).isNull(first))) {
      return true;
    } else if (!splitsHotKeys) {
      return false;
    }
    long[] hash = new long[1];
    Keys.hash(parcel.columns(keys), new int[] {first}, 1, hash);
    long offered = offeredRows.merge(hash[0], (long) parcel.size(), Long::sum);
    if (offered >= Math.max(MIN_HOT_ROWS, rows / partitions / FAIR_SHARE_DIVISOR)) {
      hotKeys.add(hash[0]);
    }
    return hotKeys.contains(hash[0]);
  }
}
