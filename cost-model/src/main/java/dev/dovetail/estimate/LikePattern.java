package dev.dovetail.estimate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A LIKE pattern, matched on UTF-8 bytes: on samples by the estimator, and on rows by an executor.
 *
 * <p>The pattern is cut at each {@code %}. The first piece must start the text and the last must
 * end it; each one between is taken at its first occurrence, which never needs to be undone.
 */
public final class LikePattern implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Stands for {@code _} in a piece. UTF-8 never holds this byte. */
  private static final byte ANY = (byte) 0xFF;

  private static final int NO_MATCH = -1;
  private static final int MAX_SHORT_PIECE = 64;

  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final byte[][] pieces;
  private final boolean hasAny;

  /** What every text that matches contains; empty if the ends are a faster test. */
  private final byte[] requiredBytes;

  /** Reads a pattern, and throws IllegalArgumentException if its escapes are wrong. */
  public LikePattern(String pattern, @Nullable String escape) {
    if (escape != null && escape.codePointCount(0, escape.length()) != 1) {
      throw new IllegalArgumentException(
          "Invalid escape character '" + escape + "': LIKE takes one character");
    }
    int escapePoint = escape == null ? -1 : escape.codePointAt(0);
    List<byte[]> cut = new ArrayList<>();
    ByteArrayOutputStream piece = new ByteArrayOutputStream();
    boolean any = false;
    for (int at = 0; at < pattern.length(); ) {
      int point = pattern.codePointAt(at);
      at += Character.charCount(point);
      if (point == escapePoint) {
        int escaped = at < pattern.length() ? pattern.codePointAt(at) : -1;
        at += Character.charCount(escaped);
        if (escaped != '%' && escaped != '_' && escaped != escapePoint) {
          throw new IllegalArgumentException(
              "Invalid escape sequence in the LIKE pattern '" + pattern + "'");
        }
        piece.writeBytes(Character.toString(escaped).getBytes(UTF_8));
      } else if (point == '%') {
        cut.add(piece.toByteArray());
        piece.reset();
      } else if (point == '_') {
        piece.write(ANY);
        any = true;
      } else {
        piece.writeBytes(Character.toString(point).getBytes(UTF_8));
      }
    }
    cut.add(piece.toByteArray());
    this.pieces = cut.toArray(new byte[0][]);
    this.hasAny = any;
    byte[] longest = pieces[0];
    for (byte[] each : pieces) {
      longest = each.length > longest.length ? each : longest;
    }
    boolean isAnchored = pieces[0].length > 0 || pieces[pieces.length - 1].length > 0;
    this.requiredBytes =
        isAnchored || any || longest.length > MAX_SHORT_PIECE ? new byte[0] : longest;
  }

  public boolean matches(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return matches(bytes, 0, bytes.length, () -> {});
  }

  /** Returns bytes with which every text that matches starts, perhaps none. */
  public byte[] prefix() {
    return hasAny ? new byte[0] : pieces[0].clone();
  }

  /**
   * Tests the UTF-8 from one offset up to another. A long piece can take its length times the
   * text's, so {@code stopCheck} is run for each place at which one is tried.
   */
  public boolean matches(byte[] text, int from, int to, Runnable stopCheck) {
    int at = matchAt(pieces[0], text, from, to);
    int last = pieces.length - 1;
    if (last == 0 || at == NO_MATCH) {
      return at == to;
    }
    for (int i = 1; i < last; i++) {
      at = find(pieces[i], text, at, to, stopCheck);
      if (at == NO_MATCH) {
        return false;
      }
    }
    int start = to;
    for (int i = pieces[last].length - 1; i >= 0; i--) {
      start--;
      while (pieces[last][i] == ANY && start > at && isContinuation(text[start])) {
        start--;
      }
    }
    return start >= at && matchAt(pieces[last], text, start, to) == to;
  }

  /**
   * Searches many texts that lie end to end for something that each one that matches contains.
   *
   * @return an offset before which no such thing ends, or one past {@code to} if there is none
   */
  public int skipTexts(byte[] texts, int from, int to) {
    int end = requiredBytes.length == 0 ? from : find(requiredBytes, texts, from, to, () -> {});
    return end == NO_MATCH ? to + 1 : end;
  }

  /** Returns where a piece ends if it occurs at {@code from}. */
  private static int matchAt(byte[] piece, byte[] text, int from, int to) {
    int at = from;
    for (byte expected : piece) {
      if (at >= to || (expected != ANY && text[at] != expected)) {
        return NO_MATCH;
      }
      do {
        at++;
      } while (expected == ANY && at < to && isContinuation(text[at]));
    }
    return at;
  }

  private static boolean isContinuation(byte value) {
    return (value & 0xC0) == 0x80;
  }

  private static long word(byte[] text, int offset) {
    return (long) WORDS.get(text, offset);
  }

  /** Returns where the first occurrence of a piece ends. */
  private int find(byte[] piece, byte[] text, int from, int to, Runnable stopCheck) {
    boolean isLong = piece.length > MAX_SHORT_PIECE;
    int lastStart = to - piece.length;
    int start = from;
    if (!hasAny && piece.length > 0) {
      // Eight starts at a time: only those at which the first and last byte agree are tried.
      int reach = piece.length - 1;
      long firsts = (piece[0] & 0xFF) * LOW_BITS;
      long lasts = (piece[reach] & 0xFF) * LOW_BITS;
      int limit = Math.min(lastStart, text.length - reach - Long.BYTES);
      for (; start <= limit; start += Long.BYTES) {
        long differences = (word(text, start) ^ firsts) | (word(text, start + reach) ^ lasts);
        for (long zeros = (differences - LOW_BITS) & ~differences & HIGH_BITS;
            zeros != 0;
            zeros &= zeros - 1) {
          if (isLong) {
            stopCheck.run();
          }
          int end = matchAt(piece, text, start + (Long.numberOfTrailingZeros(zeros) >>> 3), to);
          if (end != NO_MATCH) {
            return end;
          }
        }
      }
    }
    for (; start <= lastStart; start++) {
      if (isLong) {
        stopCheck.run();
      }
      int end =
          start < to && isContinuation(text[start]) ? NO_MATCH : matchAt(piece, text, start, to);
      if (end != NO_MATCH) {
        return end;
      }
    }
    return NO_MATCH;
  }
}
