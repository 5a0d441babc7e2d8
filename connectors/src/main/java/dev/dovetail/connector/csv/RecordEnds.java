package dev.dovetail.connector.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Follows a file's bytes just far enough to know where records end, so that the parsing can be
 * shared out. As for the parser, a quote opens a field only at its start: {@code 5" nail} is text.
 */
final class RecordEnds {
  /** Where in a field the next byte lies. */
  private enum State {
    START,
    UNQUOTED,
    QUOTED,
    /** After a quote in a quoted field: its end, unless another quote follows. */
    CLOSED
  }

  private static final int BYTE_ORDER_MARK_BYTES = 3;

  private final char separator;
  private State state = State.START;
  private byte previous;
  private long position;
  private long line = 1;
  private long lastEnd;
  private long lineAtLastEnd = 1;

  RecordEnds(char separator) {
    this.separator = separator;
  }

  void scan(byte[] bytes, int count) {
    boolean marked =
        position == 0
            && count >= BYTE_ORDER_MARK_BYTES
            && new String(bytes, 0, BYTE_ORDER_MARK_BYTES, UTF_8).equals(Layout.BYTE_ORDER_MARK);
    for (int i = marked ? BYTE_ORDER_MARK_BYTES : 0; i < count; i++) {
      byte next = bytes[i];
      // A carriage return ends a line only once it is known that no line feed follows.
      if (previous == '\n' || (previous == '\r' && next != '\n')) {
        line++;
        if (state != State.QUOTED) {
          lastEnd = position + i;
          lineAtLastEnd = line;
        }
      }
      previous = next;
      if (next == '"') {
        state =
            state == State.UNQUOTED ? state : state == State.QUOTED ? State.CLOSED : State.QUOTED;
      } else if (state != State.QUOTED) {
        if (next == separator || next == '\n' || next == '\r') {
          state = State.START;
        } else if (state != State.START || (next != ' ' && next != '\t')) {
          state = State.UNQUOTED;
        }
      }
    }
    position += count;
  }

  long position() {
    return position;
  }

  /** The offset at which the last record seen starts. */
  long lastEnd() {
    return lastEnd;
  }

  long lineAtLastEnd() {
    return lineAtLastEnd;
  }

  boolean inQuotes() {
    return state == State.QUOTED;
  }
}
