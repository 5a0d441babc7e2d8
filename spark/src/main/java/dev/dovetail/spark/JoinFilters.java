package dev.dovetail.spark;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.filter.KeyFilter;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.join.BackwardFilters;
import dev.dovetail.exec.join.Join;
import dev.dovetail.exec.join.JoinSpec;
import dev.dovetail.exec.profile.NodeProfile;
import dev.dovetail.planner.explain.PlanOutline;
import dev.dovetail.planner.physical.JoinKey;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Makes a join's runtime filters on the driver, from a side that has ended. The tasks send keys
 * rather than filters of their own, which would each have to be as large as the merged one.
 */
final class JoinFilters {
  /** A side whose keys take more than this publishes no filter. */
  static final long MAX_KEY_BYTES = 16 << 20;

  private final Context context;
  private final NodeProfile profile;
  private final JoinSpec spec;
  private final List<Join.PublishedFilter> filters;
  private final boolean isBackward;

  /** The filters that the build side gives the probe side, or else those that go backward. */
  JoinFilters(StageRunner runner, Join join, boolean isBackward) {
    this.context = runner.context;
    this.profile = runner.query.profile(join.node());
    this.spec = join.spec();
    this.filters = isBackward ? requireNonNull(join.backward()).filters() : join.filters();
    this.isBackward = isBackward;
  }

  static Set<Integer> ids(List<Join.PublishedFilter> filters) {
    return filters.stream().map(Join.PublishedFilter::id).collect(Collectors.toSet());
  }

  /** The columns of the side that the filters are made of. */
  int[] columns() {
    return filters.stream()
        .map(filter -> spec.keys().get(filter.key()))
        .mapToInt(key -> isBackward ? key.probe() : key.build())
        .toArray();
  }

  /** Does some work while the filters are published. */
  <T> T given(PartitionedRows side, Supplier<T> work) {
    Map<Integer, KeyFilter> published = context.query().filters();
    try {
      if (!filters.isEmpty()) {
        publish(side, published);
      }
      return work.get();
    } finally {
      filters.forEach(filter -> published.remove(filter.id()));
    }
  }

  private void publish(PartitionedRows side, Map<Integer, KeyFilter> published) {
    List<Batch> keys = keys(side);
    if (keys == null) {
      profile.note(
          "no runtime filter: the %s side has too many keys"
              .formatted(isBackward ? "probe" : "build"));
      return;
    }
    List<String> names = new ArrayList<>();
    for (int i = 0; i < filters.size(); i++) {
      int column = i;
      int id = filters.get(i).id();
      KeyFilter filter =
          filter(
              spec.keys().get(filters.get(i).key()),
              Lists.transform(keys, batch -> batch.column(column)));
      if (filter != null) {
        published.put(id, filter);
        names.add(PlanOutline.filterName(id));
      }
    }
    if (isBackward && !names.isEmpty()) {
      profile.note(BackwardFilters.NOTE + String.join(", ", names));
    }
  }

  private @Nullable KeyFilter filter(JoinSpec.Key key, List<Vector> values) {
    return isBackward
        ? BackwardFilters.filter(spec, key, values, MAX_KEY_BYTES, Tasks.SERIAL)
        : KeyFilter.of(
            spec.buildTypes().get(key.build()),
            values,
            key.nulls() == JoinKey.Nulls.MATCH,
            MAX_KEY_BYTES,
            Tasks.SERIAL);
  }

  /** Batches of the key columns, or null if they are too many. */
  private @Nullable List<Batch> keys(PartitionedRows side) {
    if (side.receipts().stream().anyMatch(each -> each.copy() == null && each.keys() == null)) {
      return null;
    }
    int[] columns = columns();
    List<Batch> keys = new ArrayList<>();
    long bytes = 0;
    for (Outbox.Receipt receipt : side.receipts()) {
      Iterator<Batch> batches =
          receipt.copy() == null
              ? Blocks.decode(requireNonNull(receipt.keys()).iterator())
              : Iterators.transform(
                  Blocks.decode(receipt.copy().values().iterator()), all -> all.project(columns));
      while (batches.hasNext()) {
        context.check();
        Batch batch = batches.next();
        bytes += batch.byteSize();
        if (bytes > MAX_KEY_BYTES) {
          return null;
        }
        keys.add(batch);
      }
    }
    return keys;
  }
}
