package dev.dovetail.planner.options;

import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A value of {@code NETWORK_SPEED}. Its units are powers of 1000, as networks are sold. */
record LinkSpeed(long bitsPerSecond) {
  static final LinkSpeed UNSET = new LinkSpeed(0);

  private static final List<String> UNITS = List.of("kbit", "mbit", "gbit");
  private static final int DIGITS_PER_UNIT = 3;
  private static final Pattern SPEED = Pattern.compile("(\\d{1,9}(?:\\.\\d{1,3})?)\\s*([kmg]bit)");

  /** Reads "100mbit", "2.5Gbit" or "0". A bare number could be bits or bytes, and is no speed. */
  static Optional<LinkSpeed> parse(String text) {
    Matcher matcher = SPEED.matcher(text.toLowerCase(Locale.ROOT));
    if (!matcher.matches()) {
      return text.equals("0") ? Optional.of(UNSET) : Optional.empty();
    }
    int digits = DIGITS_PER_UNIT * (UNITS.indexOf(matcher.group(2)) + 1);
    return Optional.of(
        new LinkSpeed(new BigDecimal(matcher.group(1)).movePointRight(digits).longValueExact()));
  }

  OptionalDouble bytesPerSecond() {
    return bitsPerSecond == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of((double) bitsPerSecond / Byte.SIZE);
  }

  @Override
  public String toString() {
    int thousands = (Long.toString(bitsPerSecond).length() - 1) / DIGITS_PER_UNIT;
    int unit = Math.max(1, Math.min(thousands, UNITS.size()));
    BigDecimal number = BigDecimal.valueOf(bitsPerSecond, DIGITS_PER_UNIT * unit);
    return equals(UNSET)
        ? "unset"
        : number.stripTrailingZeros().toPlainString() + UNITS.get(unit - 1);
  }
}
