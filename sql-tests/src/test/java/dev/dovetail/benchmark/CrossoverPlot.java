package dev.dovetail.benchmark;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.dovetail.cost.CostModel;
import dev.dovetail.cost.JoinSizes;
import dev.dovetail.planner.options.Options;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;

/**
 * Draws the calibration grid as SVG, with a panel for each link speed. A dot shows which
 * distribution was faster, and lines show where that changes, as measured and by each model.
 */
final class CrossoverPlot {
  private static final int LEFT = 70;
  private static final int TOP = 34;
  private static final int PANEL_WIDTH = 220;
  private static final int PANEL_HEIGHT = 240;
  private static final int GAP = 20;
  private static final int INSET = 30;
  private static final int WIDTH = LEFT + 3 * (PANEL_WIDTH + GAP);
  private static final int HEIGHT = TOP + PANEL_HEIGHT + 100;

  private static final String BROADCAST = "fill='#0072b2'";
  private static final String PARTITIONED = "fill='#e69f00'";
  private static final String TIE = "fill='#ccc'";
  private static final String MEASURED = "stroke='#000'";
  private static final String BY_BYTES = "stroke='#777' stroke-dasharray='2 4'";
  private static final String WITH_SPEED = "stroke='#009e73' stroke-dasharray='8 4'";

  private final List<GridPoint> points;
  private final int executors;
  private final StringBuilder text = new StringBuilder();

  CrossoverPlot(List<GridPoint> points, int executors) {
    this.points = points;
    this.executors = executors;
  }

  String svg() {
    add(
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>",
        WIDTH, HEIGHT);
    add("<rect width='%d' height='%d' fill='#fff'/>", WIDTH, HEIGHT);
    add(
        "<text transform='translate(16 %d) rotate(-90)' text-anchor='middle'>build side / probe side</text>",
        TOP + PANEL_HEIGHT / 2);
    GridPoint.RATIOS.forEach(
        ratio -> label(LEFT - 8, y(ratio) + 4, "end", ratio == 1 ? "1" : "1/" + ratio));
    int left = LEFT;
    for (Map.Entry<String, List<GridPoint>> panel : group(points, GridPoint::speed).entrySet()) {
      panel(
          left,
          panel.getKey(),
          List.copyOf(group(panel.getValue(), GridPoint::probeRows).values()));
      left += PANEL_WIDTH + GAP;
    }
    legend(0, BROADCAST, "broadcast is faster", MEASURED, "measured crossover");
    legend(1, PARTITIONED, "partitioned is faster", BY_BYTES, "cost by bytes");
    legend(2, TIE, "within 20% of each other", WITH_SPEED, "cost with NETWORK_SPEED");
    add("</svg>");
    return text.toString();
  }

  private static <K> Map<K, List<GridPoint>> group(
      List<GridPoint> all, Function<GridPoint, K> key) {
    return all.stream().collect(groupingBy(key, LinkedHashMap::new, toList()));
  }

  private void panel(int left, String speed, List<List<GridPoint>> columns) {
    add(
        "<rect x='%d' y='%d' width='%d' height='%d' fill='none' stroke='#999'/>",
        left, TOP, PANEL_WIDTH, PANEL_HEIGHT);
    label(
        left + PANEL_WIDTH / 2, TOP - 10, "middle", speed + " links, " + executors + " executors");
    label(left + PANEL_WIDTH / 2, TOP + PANEL_HEIGHT + 34, "middle", "probe side");
    List<Integer> xs = new ArrayList<>();
    for (List<GridPoint> column : columns) {
      int x =
          left + INSET + xs.size() * (PANEL_WIDTH - 2 * INSET) / Math.max(1, columns.size() - 1);
      xs.add(x);
      label(
          x, TOP + PANEL_HEIGHT + 16, "middle", Math.round(probeBytes(column) / (1 << 20)) + " MB");
      column.forEach(point -> dot(x, y(point.ratio()), colour(point)));
    }
    CostModel timed =
        CostModel.DEFAULT.onNetwork(
            Options.DEFAULT.with("NETWORK_SPEED", speed).networkSpeed().orElseThrow());
    line(
        xs,
        columns.stream().map(column -> crossover(CostModel.DEFAULT, column)).toList(),
        BY_BYTES);
    line(xs, columns.stream().map(column -> crossover(timed, column)).toList(), WITH_SPEED);
    line(xs, columns.stream().map(GridPoint::crossover).toList(), MEASURED);
  }

  private static double probeBytes(List<GridPoint> column) {
    return (double) column.get(0).probeRows() * JoinTables.ROW_BYTES;
  }

  private static String colour(GridPoint point) {
    if (point.loss(false) > GridPoint.TOLERANCE) {
      return BROADCAST;
    }
    return point.loss(true) > GridPoint.TOLERANCE ? PARTITIONED : TIE;
  }

  /** The ratio from which a model broadcasts, to one part in a hundred. */
  private OptionalDouble crossover(CostModel model, List<GridPoint> column) {
    double probe = probeBytes(column);
    for (double ratio = 1; ratio <= Collections.max(GridPoint.RATIOS); ratio *= 1.01) {
      JoinSizes sizes = new JoinSizes(probe, probe / ratio, executors, false, false);
      if (model.broadcast(sizes).total() <= model.partitioned(sizes).total()) {
        return OptionalDouble.of(ratio);
      }
    }
    return OptionalDouble.empty();
  }

  private static int y(double ratio) {
    double least = Collections.min(GridPoint.RATIOS);
    double part = Math.log(ratio / least) / Math.log(Collections.max(GridPoint.RATIOS) / least);
    return (int) Math.round(TOP + GAP + part * (PANEL_HEIGHT - 2 * GAP));
  }

  /** Leaves out a column whose crossover lies outside the grid. */
  private void line(List<Integer> xs, List<OptionalDouble> ratios, String style) {
    List<String> corners = new ArrayList<>();
    for (int i = 0; i < xs.size(); i++) {
      int x = xs.get(i);
      ratios
          .get(i)
          .ifPresent(
              ratio -> corners.add("%1$d,%2$d %3$d,%2$d".formatted(x - 10, y(ratio), x + 10)));
    }
    polyline(String.join(" ", corners), style);
  }

  private void legend(int column, String fill, String dot, String stroke, String line) {
    int x = LEFT + column * (PANEL_WIDTH + GAP);
    int y = HEIGHT - 38;
    dot(x + 14, y, fill);
    label(x + 36, y + 4, "start", dot);
    polyline("%1$d,%2$d %3$d,%2$d".formatted(x, y + 22, x + 28), stroke);
    label(x + 36, y + 26, "start", line);
  }

  private void polyline(String corners, String style) {
    add("<polyline points='%s' fill='none' stroke-width='2' %s/>", corners, style);
  }

  private void dot(int x, int y, String fill) {
    add("<circle cx='%d' cy='%d' r='6' %s/>", x, y, fill);
  }

  private void label(int x, int y, String anchor, String words) {
    add("<text x='%d' y='%d' text-anchor='%s'>%s</text>", x, y, anchor, words);
  }

  private void add(String format, Object... values) {
    text.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
