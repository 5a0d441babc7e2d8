package dev.dovetail.planner.decide;

import dev.dovetail.cost.CostModel;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.options.Sizes;
import dev.dovetail.planner.physical.JoinAlgorithm;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a join's algorithm. Keys make a hash join. Without them, the cheapest wins among a nested
 * loop and those that the condition allows and the engine has.
 *
 * <p>A hash join or a nested loop keeps the best of the others as its fallback, since estimates
 * cannot tell how many rows the commonest key has, or how few pairs an inequality passes.
 */
public final class AlgorithmDecider {
  /** A side of unknown size may be large, and an index wastes little if it is not. */
  private static final double ROWS_IF_UNKNOWN = 1e6;

  private static final Choice PLAIN_HASH = new Choice(JoinAlgorithm.Basic.HASH, null, () -> "");

  /** An algorithm, its fallback, and the reason in words, which is empty if it had no rival. */
  public record Choice(
      JoinAlgorithm algorithm, @Nullable JoinAlgorithm fallback, Supplier<String> why) {}

  private final Options.JoinIndexMode mode;
  private final CostModel costModel;
  private final Predicate<JoinAlgorithm> engineHas;

  AlgorithmDecider(
      Options.JoinIndexMode mode, CostModel costModel, Predicate<JoinAlgorithm> engineHas) {
    this.mode = mode;
    this.costModel = costModel;
    this.engineHas = engineHas;
  }

  /** Chooses among the algorithms that a join's condition allows, and the basic one. */
  public Choice choose(JoinFacts join, List<JoinAlgorithm> allowed) {
    JoinAlgorithm basic =
        join.hashed() ? JoinAlgorithm.Basic.HASH : JoinAlgorithm.Basic.NESTED_LOOP;
    if (allowed.isEmpty()) {
      return join.hashed() ? PLAIN_HASH : new Choice(basic, null, () -> "");
    } else if (allowed.get(0).takesNearest()) {
      return new Choice(allowed.get(0), null, () -> "");
    }
    JoinAlgorithm best = cheapest(allowed, join);
    if (best == null) {
      return new Choice(
          basic, null, () -> join.hashed() ? "" : "the engine has no " + words(allowed.get(0)));
    } else if (mode != Options.JoinIndexMode.AUTOMATIC) {
      return new Choice(
          mode == Options.JoinIndexMode.ALWAYS ? best : basic,
          null,
          () -> "JOIN_INDEX_MODE is " + mode);
    } else if (join.hashed() || (join.buildKnown() && join.rows().build() <= 1)) {
      return new Choice(basic, best, () -> "");
    }
    return JoinDecider.isCheaper(cost(best, join), cost(basic, join))
        ? new Choice(best, null, () -> comparison(best, basic, join))
        : new Choice(basic, best, () -> comparison(basic, best, join));
  }

  private @Nullable JoinAlgorithm cheapest(List<JoinAlgorithm> allowed, JoinFacts join) {
    JoinAlgorithm best = null;
    for (JoinAlgorithm each : allowed) {
      if (engineHas.test(each) && (best == null || cost(each, join) < cost(best, join))) {
        best = each;
      }
    }
    return best;
  }

  private double cost(JoinAlgorithm algorithm, JoinFacts join) {
    JoinAlgorithm.RowCounts rows = join.rows();
    return algorithm.cost(
        costModel,
        join.kind(),
        join.known()
            ? rows
            : new JoinAlgorithm.RowCounts(
                ROWS_IF_UNKNOWN, join.buildKnown() ? rows.build() : ROWS_IF_UNKNOWN, 0));
  }

  private String comparison(JoinAlgorithm winner, JoinAlgorithm loser, JoinFacts join) {
    return join.known()
        ? "a %s costs %s, and a %s %s"
            .formatted(
                words(winner),
                Sizes.format(cost(winner, join)),
                words(loser),
                Sizes.format(cost(loser, join)))
        : "a %s costs less than a %s if the side of unknown size is large"
            .formatted(words(winner), words(loser));
  }

  private static String words(JoinAlgorithm algorithm) {
    return algorithm.label().toLowerCase(Locale.ROOT);
  }
}
