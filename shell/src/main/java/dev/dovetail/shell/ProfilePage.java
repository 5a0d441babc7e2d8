package dev.dovetail.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.html.HtmlEscapers;
import com.google.common.io.Resources;
import com.google.errorprone.annotations.FormatMethod;
import dev.dovetail.exec.profile.NodeProfile;
import dev.dovetail.exec.profile.ProfileReport;
import dev.dovetail.exec.profile.QueryProfile;
import dev.dovetail.planner.advice.Finding;
import dev.dovetail.planner.explain.PlanOutline;
import dev.dovetail.planner.explain.PlanPrinter;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.options.Sizes;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Draws a run as one HTML page with no script and no link to anything else.
 *
 * <p>Nodes stand one under another in EXPLAIN's order. At their left, pipes as wide as the rows in
 * them run up to the result: each build side has a lane of its own, which bends into its join.
 */
final class ProfilePage {
  /** The findings that colour their node. */
  private static final Map<Finding.Kind, String> STYLES =
      Map.of(
          Finding.Kind.WRONG_ESTIMATE,
          "estimate",
          Finding.Kind.SKEWED_KEY,
          "skew",
          Finding.Kind.SPILL,
          "spill");

  private static final int LANE_PIXELS = 30;
  private static final double MAX_PIPE_PIXELS = 24;

  private final QueryProfile profile;
  private final ProfileReport report;
  private final PlanOutline root;
  private final double mostRows;
  private final double mostRowsOrEstimate;
  private final long allNanos;
  private final StringBuilder nodes = new StringBuilder();
  private final List<Finding> findings;

  private ProfilePage(QueryProfile profile, List<Finding> findings) {
    this.findings = findings;
    this.profile = profile;
    this.report = new ProfileReport(profile);
    this.root = PlanOutline.of(profile.root(), Options.ExplainLevel.STANDARD);
    List<PlanOutline> all = root.flatten();
    this.mostRows = Math.max(1, all.stream().mapToDouble(this::rows).max().orElseThrow());
    this.mostRowsOrEstimate =
        all.stream().mapToDouble(node -> node.size().rows().orElse(0)).reduce(mostRows, Math::max);
    this.allNanos = Math.max(1, all.stream().mapToLong(report::nanos).sum());
  }

  static String of(String sql, QueryProfile profile, List<Finding> findings) throws IOException {
    ProfilePage page = new ProfilePage(profile, findings);
    page.draw(page.root, List.of(), false);
    long spilled =
        page.root.flatten().stream()
            .mapToLong(node -> profile.node(node.node()).spilledBytes())
            .sum();
    Map<String, String> slots =
        Map.of(
            "sql", escape(sql),
            "time", ProfileReport.time(profile.elapsedNanos()),
            "rows", PlanPrinter.count(page.rows(page.root)),
            "memory", Sizes.format((double) profile.peakMemoryBytes()),
            "spilled", Sizes.format((double) spilled),
            "gutter", Integer.toString(LANE_PIXELS * lanes(page.root)),
            "findings",
                findings.isEmpty()
                    ? "<li>No wrong estimate, skew or spill.</li>"
                    : findings.stream().map(page::listItem).collect(joining()),
            "nodes", page.nodes.toString());
    String template =
        Resources.toString(Resources.getResource(ProfilePage.class, "profile.html"), UTF_8);
    return Pattern.compile("\\{\\{(\\w+)}}")
        .matcher(template)
        .replaceAll(slot -> Matcher.quoteReplacement(requireNonNull(slots.get(slot.group(1)))));
  }

  private static int lanes(PlanOutline node) {
    int lanes = 1;
    for (int i = 0; i < node.inputs().size(); i++) {
      lanes = Math.max(lanes, lanes(node.inputs().get(i)) + Math.min(i, 1));
    }
    return lanes;
  }

  /**
   * Draws a node and those below.
   *
   * @param passing the rows in each lane to the left of the node's own
   * @param bends whether it is the top of its lane
   */
  private void draw(PlanOutline node, List<Double> passing, boolean bends) {
    List<PlanOutline> inputs = node.inputs();
    int lane = passing.size();
    nodes.append(format("<div class=\"node\" id=\"n%d\"><div class=\"flow\">", node.id()));
    for (int i = 0; i < lane; i++) {
      pipe("through", i, passing.get(i));
    }
    pipe(bends ? "bend" : "out", lane, rows(node));
    if (!inputs.isEmpty()) {
      pipe("in", lane, rows(inputs.get(0)));
    }
    nodes.append(format("<b style=\"--x:%dpx\">%02d</b></div>", lane * LANE_PIXELS, node.id()));
    describe(node);
    measure(node);
    nodes.append("</div>\n");
    for (int i = inputs.size() - 1; i > 0; i--) {
      draw(
          inputs.get(i),
          Stream.concat(passing.stream(), Stream.of(rows(inputs.get(0)))).toList(),
          true);
    }
    if (!inputs.isEmpty()) {
      draw(inputs.get(0), passing, false);
    }
  }

  /** A square root keeps a thin pipe visible beside one with a thousand times its rows. */
  private void pipe(String kind, int lane, double rows) {
    double width = 1 + (MAX_PIPE_PIXELS - 1) * Math.sqrt(rows / mostRows);
    nodes.append(
        format(
            "<i class=\"%s\" style=\"--x:%dpx;--w:%.1fpx\"></i>", kind, lane * LANE_PIXELS, width));
  }

  private void describe(PlanOutline node) {
    nodes.append("<div class=\"what\"><h3>").append(escape(node.label())).append("</h3>");
    findings.stream()
        .filter(finding -> finding.subject().equals(node.title()))
        .forEach(
            finding ->
                nodes
                    .append(badge(finding))
                    .append("<p class=\"problem\">")
                    .append(escape(finding.problem()))
                    .append("</p>"));
    node.details().forEach(line -> nodes.append("<p>").append(escape(line)).append("</p>"));
    // The first line repeats the columns at the right.
    report.lines(node).stream()
        .skip(1)
        .forEach(line -> nodes.append("<p class=\"run\">").append(escape(line)).append("</p>"));
    nodes.append("</div>");
  }

  private String listItem(Finding finding) {
    String subject = escape(finding.subject());
    String link =
        root.flatten().stream()
            .filter(node -> node.title().equals(finding.subject()))
            .map(node -> format("<a href=\"#n%d\">%s</a>", node.id(), subject))
            .findFirst()
            .orElse(subject);
    return format(
        "<li>%s %s: %s.<p>%s</p></li>%n",
        badge(finding), link, escape(finding.problem()), escape(finding.remedy()));
  }

  private static String badge(Finding finding) {
    String words = finding.kind().name().toLowerCase(Locale.ROOT).replace('_', ' ');
    return format(
        "<span class=\"badge %s\">%s</span>", STYLES.getOrDefault(finding.kind(), "other"), words);
  }

  private void measure(PlanOutline node) {
    NodeProfile own = profile.node(node.node());
    OptionalDouble estimate = node.size().rows();
    double scale = Math.log1p(mostRowsOrEstimate);
    nodes.append("<div>");
    bar("actual", Math.log1p(rows(node)) / scale, PlanPrinter.count(rows(node)));
    bar(
        "estimated",
        Math.log1p(estimate.orElse(0)) / scale,
        estimate.isPresent() ? PlanPrinter.count(estimate.getAsDouble()) : "unknown");
    nodes.append("</div><div>");
    bar("time", (double) report.nanos(node) / allNanos, ProfileReport.time(report.nanos(node)));
    nodes.append("</div><div class=\"bytes\">");
    nodes.append(own.peakMemoryBytes() > 0 ? Sizes.format((double) own.peakMemoryBytes()) : "");
    nodes.append("</div><div class=\"bytes\">");
    nodes.append(own.exchangedBytes() > 0 ? Sizes.format((double) own.exchangedBytes()) : "");
    nodes.append("</div>");
  }

  private void bar(String kind, double share, String label) {
    nodes.append(
        format(
            "<div class=\"bar %s\"><span>%s</span><u><i style=\"width:%.1f%%\"></i></u></div>",
            kind, label, 100 * share));
  }

  private double rows(PlanOutline node) {
    return (double) profile.node(node.output()).rows();
  }

  private static String escape(String text) {
    return HtmlEscapers.htmlEscaper().escape(text);
  }

  @FormatMethod
  private static String format(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
