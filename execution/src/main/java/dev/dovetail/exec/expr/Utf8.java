package dev.dovetail.exec.expr;

/** Counts characters, meaning code points, in UTF-8. */
final class Utf8 {
  private Utf8() {}

  static boolean isContinuation(byte value) {
    return (value & 0xC0) == 0x80;
  }

  /** Returns the offset that lies some characters after {@code from}, but at most {@code to}. */
  static int skip(byte[] text, int from, int to, long characters) {
    int at = from;
    for (long left = characters; left > 0 && at < to; left--) {
      do {
        at++;
      } while (at < to && isContinuation(text[at]));
    }
    return at;
  }

  static int length(byte[] text, int from, int to) {
    int characters = 0;
    for (int at = from; at < to; at++) {
      characters += isContinuation(text[at]) ? 0 : 1;
    }
    return characters;
  }
}
