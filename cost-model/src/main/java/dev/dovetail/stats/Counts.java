package dev.dovetail.stats;

import java.util.OptionalDouble;

/** Validation and precedence of figures that may be unknown. */
final class Counts {
  private Counts() {}

  static void check(String name, double count) {
    if (!(count >= 0) || Double.isInfinite(count)) {
      throw new IllegalArgumentException(
          name + " must be finite and not negative, but is " + count);
    }
  }

  static void check(String name, OptionalDouble count) {
    if (count.isPresent()) {
      check(name, count.getAsDouble());
    }
  }

  static OptionalDouble firstKnown(OptionalDouble first, OptionalDouble second) {
    return first.isPresent() ? first : second;
  }
}
