package dev.dovetail.planner.hint;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.dovetail.collect.Each;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;

/**
 * LEADING or ROWS: a hint about several inputs of a query block. It sits on the block's root, and
 * knows each input by the identifiers of its scans, which outlast every rewrite of the joins.
 *
 * @param text the hint as warnings show it
 * @param steps the inputs; for LEADING in postfix order, in which {@link #JOIN} joins the last two
 * @param rows what ROWS declares; empty for LEADING
 */
public record OrderHint(String text, List<Set<Integer>> steps, OptionalDouble rows) {
  public static final Set<Integer> JOIN = Set.of();

  static final String NAME = "JOIN_ORDER";
  private static final String TEXT = "text";
  private static final String STEPS = "steps";
  private static final String ROWS = "rows";

  /** The form in which a node carries this hint. */
  public RelHint toRelHint() {
    RelHint.Builder hint = RelHint.builder(NAME).hintOption(TEXT, text);
    rows.ifPresent(count -> hint.hintOption(ROWS, Double.toString(count)));
    return hint.hintOption(
            STEPS,
            steps.stream()
                .map(step -> step.stream().map(String::valueOf).collect(Collectors.joining(" ")))
                .collect(Collectors.joining(",")))
        .build();
  }

  /** The hints that one node carries. */
  public static List<OrderHint> of(RelNode node) {
    return node instanceof Hintable hintable
        ? Each.map(Each.filter(hintable.getHints(), OrderHint::is), OrderHint::read)
        : List.of();
  }

  static boolean is(RelHint hint) {
    return hint.hintName.equals(NAME) && hint.kvOptions.containsKey(STEPS);
  }

  private static OrderHint read(RelHint hint) {
    String rows = hint.kvOptions.get(ROWS);
    return new OrderHint(
        requireNonNull(hint.kvOptions.get(TEXT)),
        Splitter.on(',')
            .splitToStream(requireNonNull(hint.kvOptions.get(STEPS)))
            .map(
                step ->
                    Splitter.on(' ')
                        .omitEmptyStrings()
                        .splitToStream(step)
                        .map(Integer::valueOf)
                        .collect(Collectors.toSet()))
            .toList(),
        rows == null ? OptionalDouble.empty() : OptionalDouble.of(Double.parseDouble(rows)));
  }
}
