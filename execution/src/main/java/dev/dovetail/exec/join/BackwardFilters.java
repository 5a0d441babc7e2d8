package dev.dovetail.exec.join;

import com.google.common.math.LongMath;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.filter.KeyFilter;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Pausable;
import dev.dovetail.exec.flow.Pipeline;
import dev.dovetail.exec.flow.PipelineDriver;
import dev.dovetail.exec.flow.Sink;
import dev.dovetail.planner.explain.PlanOutline;
import dev.dovetail.planner.physical.JoinKey;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Passes runtime filters backwards, from a probe side that proves small to a large build side.
 *
 * <p>Filters normally go from the build side to the probe side, which is right while the build side
 * is the smaller. It is not if an estimate was wrong, a size was unknown, a hint chose the sides,
 * or the join cannot swap them, as for NOT IN. So once the build side has grown past what the probe
 * side was expected to cost, it pauses, and the probe side is read into memory, up to half as many
 * rows. If it ends there, its keys filter the build side: the rows held so far, and the scans that
 * give the rest. If not, the two take turns, each turn four times as long, so that what is spent in
 * vain stays a fraction of the build. No row is read twice.
 *
 * <p>With the forward filters this is the predicate transfer of Yang et al. (2024), in both
 * directions. They make both passes for every join before any joins; here the backward one is made
 * only where the row counts so far say that it pays.
 */
public final class BackwardFilters {
  /** What a profile says before the names of the filters. */
  public static final String NOTE = "the probe side ended first, and gave the build side ";

  private static final int GROWTH = 4;

  /** A probe side that reads this many rows for each that it may give is given up too. */
  private static final int SCANNED_ROWS_PER_ROW = 64;

  private final Context context;
  private final Join join;
  private final Pausable input;
  private final PipelineDriver<Sink> driver;
  private final Backlog kept;
  private final AtomicLong rows = new AtomicLong();

  private BackwardFilters(Context context, Join join) {
    this.context = context;
    this.join = join;
    this.kept = new Backlog(context.reserve(), Long.MAX_VALUE);
    this.driver = new PipelineDriver<>(context, () -> this::keep);
    this.input = new Pausable(context, context.start(join.probe()));
  }

  /** Reads as much of both sides as it takes to find out. Returns null if the build side ended. */
  static @Nullable BackwardFilters attempt(
      Context context, Join join, Join.Backward backward, BuildSide build) {
    if (build.readUpTo(backward.buildRowsFirst())) {
      return null;
    }
    BackwardFilters probe = new BackwardFilters(context, join);
    long buildRows = backward.buildRowsExpected();
    while (!probe.readUpTo(JoinAdaptation.mostProbeRows(buildRows))) {
      buildRows = LongMath.saturatedMultiply(buildRows, GROWTH);
      if (!backward.pausesBuild() || probe.kept.isFull() || build.readUpTo(buildRows)) {
        return probe;
      }
    }
    probe.publish(backward.filters(), build);
    return probe;
  }

  /** Whether the whole probe side is here, so that no filter can spare it anything. */
  boolean hasEnded() {
    return input.hasEnded();
  }

  boolean isEmpty() {
    return hasEnded() && rows.get() == 0;
  }

  /** All rows of the probe side: those that were read, then the others. */
  Flow all() {
    return Flow.of(() -> new Pipeline(kept.size(), Replay::new)).then(input::rest);
  }

  private boolean readUpTo(long wanted) {
    AtomicLong scanned = context.query().scannedRows();
    long before = scanned.get();
    driver.run(
        input.until(
            () ->
                rows.get() >= wanted
                    || (scanned.get() - before) / SCANNED_ROWS_PER_ROW >= wanted
                    || kept.isFull()));
    return hasEnded();
  }

  private void keep(Lane lane) {
    kept.add(lane);
    rows.addAndGet(lane.current().size());
  }

  private void publish(List<Join.PublishedFilter> filters, BuildSide build) {
    StringJoiner names = new StringJoiner(", ");
    List<UnaryOperator<Batch>> keyFilters = new ArrayList<>();
    for (Join.PublishedFilter use : filters) {
      JoinSpec.Key key = join.spec().keys().get(use.key());
      KeyFilter filter =
          filter(
              join.spec(),
              key,
              kept.column(key.probe()),
              kept.maxBytes / 2,
              context.tasks(rows.get()));
      if (filter == null) {
        continue;
      }
      context.reserve().grow(filter.byteSize());
      context.publish(use.id(), filter);
      keyFilters.add(batch -> filter.retain(batch, key.build()));
      names.add(PlanOutline.filterName(use.id()));
    }
    if (!keyFilters.isEmpty()) {
      build.keepOnly(keyFilters);
      context.profile().note(NOTE + names);
    }
  }

  /** What build rows must pass, given all probe values of a key; or null if any may be needed. */
  public static @Nullable KeyFilter filter(
      JoinSpec spec, JoinSpec.Key key, List<Vector> values, long maxBytes, Tasks tasks) {
    ColumnType type = spec.probeTypes().get(key.probe());
    List<Vector> keys = new ArrayList<>(values);
    if (key.nulls() == JoinKey.Nulls.UNKNOWN) {
      // A NULL on either side compares as UNKNOWN with every row of the other.
      if (keys.stream().anyMatch(part -> part.withoutEmptyMask().nulls() != null)) {
        return null;
      }
      keys.add(type.nulls(1));
    }
    return KeyFilter.of(type, keys, key.nulls() != JoinKey.Nulls.NEVER_MATCH, maxBytes, tasks);
  }

  /** Gives the kept batches, each to one lane, and lets them go. */
  private final class Replay extends Lane {
    private int keyOwner;

    Replay() {
      super(BackwardFilters.this.context.unprofiled());
    }

    @Override
    protected @Nullable Batch produce() {
      Backlog.Entry part = kept.poll();
      if (part == null) {
        return null;
      }
      moveTo(part.executor());
      keyOwner = part.keyOwner();
      return part.batch();
    }

    @Override
    public int keyOwner() {
      return keyOwner;
    }
  }
}
