package dev.dovetail.connector.file;

import com.google.common.io.ByteStreams;
import com.google.common.io.CharStreams;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.channels.Channels;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.zip.GZIPInputStream;

/**
 * A format of lines with no footer, so that {@link #read} goes through all of a file. Planning
 * reads only stretches of a large one.
 */
public abstract class TextFormat extends BaseFileFormat {
  /** Whether lines can be found in the middle of a file's bytes. */
  protected abstract boolean canCut(DataFile file);

  /**
   * As {@link #read}, for some whole lines, or for the first bytes of a file that cannot be cut.
   * The stretch may begin inside a quoted value, so its rows serve only for estimates.
   */
  protected abstract FileContents readStretch(
      DataFile file, List<FileColumn> columns, long offset, long length) throws IOException;

  public static boolean isGzip(DataFile file) {
    return file.size() > 0 && file.path().toString().matches("(?is).*\\.gz");
  }

  /** The text of a range of a file's bytes, without a byte order mark and some characters. */
  public static BufferedReader text(
      DataFile file, long offset, long length, Charset encoding, int skipped) throws IOException {
    InputStream range =
        ByteStreams.limit(Channels.newInputStream(file.open().position(offset)), length);
    try {
      InputStream bytes = isGzip(file) ? new GZIPInputStream(range) : range;
      BufferedReader text = new BufferedReader(new InputStreamReader(bytes, encoding.newDecoder()));
      text.mark(1);
      if (text.read() != '\uFEFF' || offset > 0) {
        text.reset();
      }
      CharStreams.skipFully(text, skipped);
      return text;
    } catch (IOException e) {
      range.close();
      throw e;
    }
  }

  /** Returns the whole lines of a text whose bytes were cut off. */
  public static BufferedReader wholeLines(Reader text) {
    return new BufferedReader(new WholeLines(text));
  }

  /** Holds back each line until its end has been read. */
  private static final class WholeLines extends Reader {
    private final Reader text;
    private final StringBuilder held = new StringBuilder();
    private int readyLength;
    private boolean ended;

    WholeLines(Reader text) {
      this.text = text;
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      while (readyLength == 0 && !ended) {
        int count = readUpToCut(buffer, offset, length);
        ended = count < 0;
        for (int i = offset; i < offset + count; i++) {
          held.append(buffer[i]);
          readyLength = buffer[i] == '\n' || buffer[i] == '\r' ? held.length() : readyLength;
        }
      }
      int count = Math.min(length, readyLength);
      held.getChars(0, count, buffer, offset);
      held.delete(0, count);
      readyLength -= count;
      return count == 0 ? -1 : count;
    }

    private int readUpToCut(char[] buffer, int offset, int length) throws IOException {
      try {
        return text.read(buffer, offset, length);
      } catch (EOFException | CharacterCodingException cutOff) {
        return -1;
      }
    }

    @Override
    public void close() throws IOException {
      text.close();
    }
  }
}
