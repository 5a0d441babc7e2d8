package dev.dovetail.planner.options;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes numbers of bytes, in powers of 1024. */
public final class Sizes {
  private static final List<String> UNITS = List.of("B", "KB", "MB", "GB", "TB", "PB", "EB");
  private static final int BITS_PER_UNIT = 10;
  private static final int UNIT = 1 << BITS_PER_UNIT;
  private static final Pattern SIZE =
      Pattern.compile("(\\d{1,20}(?:\\.\\d{1,20})?)\\s*([KMGTP]?B?)", Pattern.CASE_INSENSITIVE);

  private Sizes() {}

  /** Gives whole bytes under a kilobyte ("512B") and two decimals above ("40.00GB"). */
  public static String format(double bytes) {
    if (Math.round(bytes) < UNIT) {
      return Math.round(bytes) + "B";
    }
    int unit = 0;
    double scaled = bytes;
    while (Math.round(scaled * 100) >= UNIT * 100 || unit == 0) {
      if (unit == UNITS.size() - 1) {
        return String.format(Locale.ROOT, "%.2e%s", scaled, UNITS.get(unit));
      }
      scaled /= UNIT;
      unit++;
    }
    int hundredths = (int) Math.round(scaled * 100);
    int fraction = hundredths % 100;
    return hundredths / 100 + (fraction < 10 ? ".0" : ".") + fraction + UNITS.get(unit);
  }

  /** Reads "512", "64m" or "1.5GB"; empty if the text is no size, or more than a long holds. */
  public static OptionalLong parse(String text) {
    Matcher matcher = SIZE.matcher(text);
    if (!matcher.matches()) {
      return OptionalLong.empty();
    }
    String suffix = matcher.group(2).toUpperCase(Locale.ROOT);
    int unit = UNITS.indexOf(suffix.endsWith("B") ? suffix : suffix + "B");
    BigDecimal number = new BigDecimal(matcher.group(1));
    BigInteger bytes =
        number.multiply(BigDecimal.valueOf(1L << (BITS_PER_UNIT * unit))).toBigInteger();
    boolean fractionOfByte = bytes.signum() == 0 && number.signum() != 0;
    return bytes.bitLength() >= Long.SIZE || fractionOfByte
        ? OptionalLong.empty()
        : OptionalLong.of(bytes.longValue());
  }
}
