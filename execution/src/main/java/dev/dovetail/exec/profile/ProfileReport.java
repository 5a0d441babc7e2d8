package dev.dovetail.exec.profile;

import dev.dovetail.planner.explain.PlanOutline;
import dev.dovetail.planner.explain.PlanPrinter;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.options.Sizes;
import dev.dovetail.planner.physical.PhysicalAggregate;
import dev.dovetail.planner.physical.PhysicalExchange;
import dev.dovetail.planner.physical.PhysicalNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/** A profile in words: the extra lines of EXPLAIN ANALYZE, and the table of SUMMARY. */
public final class ProfileReport {
  /** From this many rows for each executor, a scan has splits enough to deal them evenly. */
  private static final double EVENLY_DEALT_ROWS = 1e6;

  /** The headings of {@link #summary}. */
  public static final List<String> SUMMARY_COLUMNS =
      List.of(
          "Operator",
          "#Executors",
          "Time",
          "#Rows",
          "Est. #Rows",
          "Peak Mem",
          "Exchanged",
          "Spilled",
          "Detail");

  private final QueryProfile profile;

  public ProfileReport(QueryProfile profile) {
    this.profile = profile;
  }

  /** What a node did, for {@link PlanPrinter#withNotes}. */
  public List<String> lines(PlanOutline node) {
    NodeProfile own = profile.node(node.node());
    StringBuilder line = new StringBuilder("actual: rows=").append(rows(node));
    line.append(" (estimated ").append(estimate(node)).append(')');
    line.append(" time=").append(time(nanos(node)));
    line.append(" peak-memory=").append(size(own.peakMemoryBytes()));
    if (node.node() instanceof PhysicalExchange) {
      line.append(" exchanged=").append(size(own.exchangedBytes()));
    }
    if (own.spilledBytes() > 0) {
      line.append(" spilled=").append(size(own.spilledBytes()));
    }
    return Stream.concat(Stream.of(line.toString()), details(node).stream()).toList();
  }

  /** One row of text for each node, in the order of EXPLAIN. */
  public List<List<String>> summary() {
    return PlanOutline.of(profile.root(), Options.ExplainLevel.MINIMAL).flatten().stream()
        .map(this::summaryRow)
        .toList();
  }

  /** The time of a node with that of the projections and filters that it prints with. */
  public long nanos(PlanOutline node) {
    long nanos = profile.node(node.node()).nanos();
    for (PhysicalNode above = node.output(); above != node.node(); above = above.input(0)) {
      nanos += profile.node(above).nanos();
    }
    return nanos;
  }

  /** A duration as plans show it: {@code 85us}, {@code 12.40ms}, {@code 3.10s}. */
  public static String time(long nanos) {
    if (nanos < 1_000_000) {
      return nanos / 1000 + "us";
    }
    return nanos < 1_000_000_000
        ? String.format(Locale.ROOT, "%.2fms", nanos / 1e6)
        : String.format(Locale.ROOT, "%.2fs", nanos / 1e9);
  }

  private List<String> summaryRow(PlanOutline node) {
    NodeProfile own = profile.node(node.node());
    return List.of(
        node.title(),
        Integer.toString(own.executors()),
        time(nanos(node)),
        rows(node),
        estimate(node),
        size(own.peakMemoryBytes()),
        size(own.exchangedBytes()),
        size(own.spilledBytes()),
        String.join("; ", details(node)));
  }

  private List<String> details(PlanOutline node) {
    NodeProfile own = profile.node(node.node());
    List<String> details = new ArrayList<>(own.notes());
    for (PhysicalNode above = node.output(); above != node.node(); above = above.input(0)) {
      details.addAll(profile.node(above).notes());
    }
    if (!own.finished()) {
      details.add("not read to its end");
    }
    if (own.executors() > 1 && own.rows() > 0 && showsSkew(node.node(), own)) {
      details.add(
          String.format(
              Locale.ROOT,
              "busiest executor: rows=%s, %.2fx the mean of %s",
              count(own.busiestExecutorRows()),
              own.busiestExecutorRows() / own.meanExecutorRows(),
              PlanPrinter.count(own.meanExecutorRows())));
    }
    if (own.spreadRows() > 0) {
      details.add(
          "hot or NULL keys: " + count(own.spreadRows()) + " rows spread over the executors");
    }
    for (FilterProfile filter : own.filters()) {
      details.add(
          PlanOutline.filterName(filter.id())
              + " removed: rows="
              + count(filter.removedRows())
              + " row-groups="
              + count(filter.removedRowGroups())
              + (filter.switchedOff() ? " (switched itself off)" : ""));
    }
    if (node.output() == profile.root()) {
      details.add(
          "query: elapsed=%s single-threaded=%s"
              .formatted(time(profile.elapsedNanos()), time(profile.singleThreadedNanos())));
    }
    return details;
  }

  /** A partial aggregate pools its executors, and a small table has too few splits to go round. */
  private static boolean showsSkew(PhysicalNode node, NodeProfile own) {
    return !isPartial(node) && (isPlacedByKey(node) || own.meanExecutorRows() >= EVENLY_DEALT_ROWS);
  }

  private static boolean isPartial(PhysicalNode node) {
    return node instanceof PhysicalAggregate aggregate
        && aggregate.phase() == PhysicalAggregate.Phase.PARTIAL;
  }

  private static boolean isPlacedByKey(PhysicalNode node) {
    return node instanceof PhysicalExchange exchange
        ? exchange.kind() == PhysicalExchange.Kind.HASH
        : !node.getInputs().isEmpty() && !isPartial(node) && isPlacedByKey(node.input(0));
  }

  private String rows(PlanOutline node) {
    return count(profile.node(node.output()).rows());
  }

  private static String estimate(PlanOutline node) {
    OptionalDouble rows = node.size().rows();
    return rows.isPresent() ? PlanPrinter.count(rows.getAsDouble()) : "unavailable";
  }

  private static String count(long rows) {
    return PlanPrinter.count((double) rows);
  }

  private static String size(long bytes) {
    return Sizes.format((double) bytes);
  }
}
