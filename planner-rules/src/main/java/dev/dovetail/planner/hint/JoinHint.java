package dev.dovetail.planner.hint;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;

/**
 * A request that one input of a join be its build side, with a given distribution.
 *
 * <p>It sits on the join whose direct input is the hinted one. A subquery's hint sits on the root
 * of the subquery until that becomes a join.
 *
 * @param id tells the hints of one query apart, so that an unused one can be reported; {@link
 *     #NO_ID} for a host's bare hint
 * @param kind the distribution asked for
 * @param side the hinted input
 * @param text the hint as warnings show it
 */
public record JoinHint(int id, Kind kind, Side side, String text) {
  /** The id of a hint that did not come from SQL text. */
  public static final int NO_ID = -1;

  private static final String ID = "id";
  private static final String SIDE = "side";
  private static final String TEXT = "text";

  /** The distribution that a hint asks for. */
  public enum Kind {
    BROADCAST,
    SHUFFLE;

    /** Finds a kind by its name, in any letter case. */
    public static Optional<Kind> named(String name) {
      for (Kind kind : values()) {
        if (kind.name().equalsIgnoreCase(name)) {
          return Optional.of(kind);
        }
      }
      return Optional.empty();
    }
  }

  /** What a hint applies to, seen from the node that carries it. */
  public enum Side {
    LEFT,
    RIGHT,
    /** The node itself, which is the root of a subquery. */
    SUBQUERY
  }

  /** The same hint, for another side. */
  public JoinHint withSide(Side newSide) {
    return new JoinHint(id, kind, newSide, text);
  }

  /** The form in which a node carries this hint. */
  public RelHint toRelHint() {
    return RelHint.builder(kind.name())
        .hintOption(ID, Integer.toString(id))
        .hintOption(SIDE, side.name())
        .hintOption(TEXT, text)
        .build();
  }

  /** Reads a node's join hints. A bare {@code BROADCAST} or {@code SHUFFLE} is for the right. */
  public static List<JoinHint> of(RelNode node) {
    if (!(node instanceof Hintable hintable) || hintable.getHints().isEmpty()) {
      return List.of();
    }
    List<JoinHint> hints = new ArrayList<>();
    for (RelHint hint : hintable.getHints()) {
      Kind.named(hint.hintName).ifPresent(kind -> hints.add(read(kind, hint.kvOptions)));
    }
    return List.copyOf(hints);
  }

  private static JoinHint read(Kind kind, Map<String, String> options) {
    String id = options.get(ID);
    return new JoinHint(
        id == null ? NO_ID : Integer.parseInt(id),
        kind,
        Side.valueOf(Objects.requireNonNullElse(options.get(SIDE), Side.RIGHT.name())),
        Objects.requireNonNullElse(options.get(TEXT), kind.name()));
  }
}
