package dev.dovetail.planner.options;

import dev.dovetail.planner.options.Options.DistributionMode;
import dev.dovetail.planner.options.Options.ExplainLevel;
import dev.dovetail.planner.options.Options.JoinDistributionType;
import dev.dovetail.planner.options.Options.PlannerDefaults;
import dev.dovetail.planner.options.Options.ReorderingStrategy;
import dev.dovetail.planner.options.Options.RuntimeFilterMode;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One setting: its names, its meaning, and the values that it takes. */
public enum Option {
  EXECUTORS("How many executors, each with its own memory, the plan is made for"),
  THREADS("Threads in one process; never changes a plan"),
  JOIN_DISTRIBUTION_TYPE(
      "AUTOMATIC, or BROADCAST or PARTITIONED for every join that has the choice"),
  DEFAULT_JOIN_DISTRIBUTION_MODE("BROADCAST or SHUFFLE, for a join with an input of unknown size"),
  BROADCAST_BYTES_LIMIT(
      "Largest estimated input to broadcast; 0 is no limit (as JOIN_MAX_BROADCAST_TABLE_SIZE, 0 is"
          + " never)"),
  JOIN_REORDERING_STRATEGY("AUTOMATIC (by cost), ELIMINATE_CROSS_JOINS or NONE"),
  JOIN_INDEX_MODE(
      "Whether a join searches by ranges, an OR of equalities or LIKE: AUTOMATIC (by cost), ALWAYS or NEVER"),
  SQL_DIALECT("CALCITE, IMPALA or TRINO: division, casts, NULL order, quotes and functions"),
  PLANNER_DEFAULTS("IMPALA, or TRINO for a broadcast limit of 100MB and a default mode of SHUFFLE"),
  EARLY_AGGREGATION("ON groups the input of a join before the join, where that pays; or OFF"),
  AUTO_STATISTICS(
      "ON samples tables and asks databases for the statistics that nobody declared or computed; or OFF"),
  MEM_LIMIT("Memory for one query in one process; 0 leaves only the budget that all queries share"),
  SCRATCH_LIMIT("Disk for one query's spill; -1 is no limit, 0 forbids spilling"),
  RUNTIME_FILTER_MODE("GLOBAL, LOCAL (no filter crosses an exchange) or OFF"),
  EXPLAIN_LEVEL("MINIMAL, STANDARD, EXTENDED or VERBOSE, or 0 to 3"),
  NETWORK_SPEED(
      "An executor's link divided by its cores, such as 1gbit, for cost to count the wait; 0 counts bytes alone");

  private static final String TRINO_BROADCAST_LIMIT = "JOIN_MAX_BROADCAST_TABLE_SIZE";
  private static final String TRINO_OPTIMIZER_PREFIX = "OPTIMIZER.";
  private static final int MAX_EXECUTORS = 10_000;
  private static final int MAX_THREADS = 1024;

  private final String meaning;

  Option(String meaning) {
    this.meaning = meaning;
  }

  /** One line that says what the option does. */
  public String meaning() {
    return meaning;
  }

  /** Finds an option by its name in any case, or by Trino's session or configuration name. */
  public static Optional<Option> find(String name) {
    String normal = normalize(name);
    return normal.equals(TRINO_BROADCAST_LIMIT)
        ? Optional.of(BROADCAST_BYTES_LIMIT)
        : Arrays.stream(values()).filter(option -> option.name().equals(normal)).findFirst();
  }

  /**
   * As {@link #find}.
   *
   * @throws IllegalArgumentException naming the nearest option, if there is none of this name
   */
  public static Option named(String name) {
    return find(name).orElseThrow(() -> unknown(name));
  }

  private static IllegalArgumentException unknown(String name) {
    List<String> names =
        Stream.concat(Arrays.stream(values()).map(Option::name), Stream.of(TRINO_BROADCAST_LIMIT))
            .toList();
    return new IllegalArgumentException(
        "Unknown option %s. Did you mean %s? SET lists all options."
            .formatted(name, Spelling.nearest(normalize(name), names)));
  }

  private static String normalize(String name) {
    String upper = name.strip().toUpperCase(Locale.ROOT).replace('-', '_');
    return upper.startsWith(TRINO_OPTIMIZER_PREFIX)
        ? upper.substring(TRINO_OPTIMIZER_PREFIX.length())
        : upper;
  }

  /**
   * Reads a value. The name matters, because the two dialects give a limit of 0 opposite senses.
   */
  Object parse(String name, String text) {
    Value value = new Value(normalize(name), text.strip());
    return switch (this) {
      case EXECUTORS -> value.count(MAX_EXECUTORS);
      case THREADS -> value.count(MAX_THREADS);
      case JOIN_DISTRIBUTION_TYPE -> value.choice(JoinDistributionType.values());
      case DEFAULT_JOIN_DISTRIBUTION_MODE -> value.choiceOrNumber(DistributionMode.values());
      case BROADCAST_BYTES_LIMIT ->
          value.option().equals(TRINO_BROADCAST_LIMIT) ? value.size() : value.sizeUnless(0);
      case JOIN_REORDERING_STRATEGY -> value.choice(ReorderingStrategy.values());
      case JOIN_INDEX_MODE -> value.choice(Options.JoinIndexMode.values());
      case SQL_DIALECT -> value.choice(Options.Dialect.values());
      case PLANNER_DEFAULTS -> value.choice(PlannerDefaults.values());
      case EARLY_AGGREGATION, AUTO_STATISTICS -> value.onOrOff();
      case MEM_LIMIT -> value.isMinusOne() ? OptionalLong.empty() : value.sizeUnless(0);
      case SCRATCH_LIMIT -> value.isMinusOne() ? OptionalLong.empty() : value.size();
      case RUNTIME_FILTER_MODE -> value.choiceOrNumber(RuntimeFilterMode.values());
      case EXPLAIN_LEVEL -> value.choiceOrNumber(ExplainLevel.values());
      case NETWORK_SPEED -> value.speed();
    };
  }

  Object defaultValue(PlannerDefaults defaults) {
    boolean trino = defaults == PlannerDefaults.TRINO;
    return switch (this) {
      case EXECUTORS -> 1;
      case THREADS -> Runtime.getRuntime().availableProcessors();
      case JOIN_DISTRIBUTION_TYPE -> JoinDistributionType.AUTOMATIC;
      case DEFAULT_JOIN_DISTRIBUTION_MODE ->
          trino ? DistributionMode.SHUFFLE : DistributionMode.BROADCAST;
      case BROADCAST_BYTES_LIMIT -> Sizes.parse(trino ? "100MB" : "32GB");
      case JOIN_REORDERING_STRATEGY -> ReorderingStrategy.AUTOMATIC;
      case JOIN_INDEX_MODE -> Options.JoinIndexMode.AUTOMATIC;
      case EARLY_AGGREGATION, AUTO_STATISTICS -> true;
      case SQL_DIALECT -> Options.Dialect.CALCITE;
      case PLANNER_DEFAULTS -> defaults;
      case MEM_LIMIT, SCRATCH_LIMIT -> OptionalLong.empty();
      case RUNTIME_FILTER_MODE -> RuntimeFilterMode.GLOBAL;
      case EXPLAIN_LEVEL -> ExplainLevel.STANDARD;
      case NETWORK_SPEED -> LinkSpeed.UNSET;
    };
  }

  String format(Object value) {
    if (value instanceof Boolean isOn) {
      return isOn ? "ON" : "OFF";
    }
    if (!(value instanceof OptionalLong size)) {
      return value.toString();
    }
    if (size.isEmpty()) {
      return this == MEM_LIMIT ? "unset" : "no limit";
    }
    return Sizes.format((double) size.getAsLong());
  }

  /** The text given for an option, and the ways to read it. */
  private record Value(String option, String text) {
    int count(int max) {
      int count = text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
      if (count < 1 || count > max) {
        throw invalid("a whole number from 1 to " + max);
      }
      return count;
    }

    boolean onOrOff() {
      return switch (text.toUpperCase(Locale.ROOT)) {
        case "ON", "TRUE", "1" -> true;
        case "OFF", "FALSE", "0" -> false;
        default -> throw invalid("one of ON, OFF");
      };
    }

    boolean isMinusOne() {
      return text.equals("-1");
    }

    OptionalLong size() {
      OptionalLong size = Sizes.parse(text);
      if (size.isEmpty()) {
        throw invalid("a size in bytes, or with a unit of K, M, G or T, such as 512MB");
      }
      return size;
    }

    LinkSpeed speed() {
      return LinkSpeed.parse(text)
          .orElseThrow(() -> invalid("0, or a speed in kbit, mbit or gbit, such as 2.5gbit"));
    }

    OptionalLong sizeUnless(long unlimited) {
      OptionalLong size = size();
      return size.getAsLong() == unlimited ? OptionalLong.empty() : size;
    }

    /** Impala also takes a choice by its number. */
    <E extends Enum<E>> E choiceOrNumber(E[] choices) {
      return text.matches("\\d") && Integer.parseInt(text) < choices.length
          ? choices[Integer.parseInt(text)]
          : choice(choices);
    }

    <E extends Enum<E>> E choice(E[] choices) {
      for (E choice : choices) {
        if (choice.name().equalsIgnoreCase(text)) {
          return choice;
        }
      }
      throw invalid(
          Arrays.stream(choices).map(Enum::name).collect(Collectors.joining(", ", "one of ", "")));
    }

    private IllegalArgumentException invalid(String allowed) {
      return new IllegalArgumentException(
          "Invalid value '%s' for %s: it must be %s.".formatted(text, option, allowed));
    }
  }
}
