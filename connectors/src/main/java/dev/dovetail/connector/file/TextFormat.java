package dev.dovetail.connector.file;

import com.google.common.io.ByteStreams;
import com.google.common.io.CharStreams;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringReader;
import java.nio.CharBuffer;
import java.nio.channels.Channels;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.apache.calcite.util.Util;

/**
 * A format of lines with no footer, so that {@link #read} goes through all of a file. Planning
 * reads only stretches of a large one.
 */
public abstract class TextFormat extends BaseFileFormat {
  private static final int MAX_HEAD_CHARACTERS = 8 << 20;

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

  /** Returns the whole lines of a text whose bytes were cut off, and closes it. */
  public static BufferedReader wholeLines(Reader text) throws IOException {
    StringBuilder lines = new StringBuilder();
    CharBuffer buffer = CharBuffer.allocate(1 << 13);
    try (text) {
      while (lines.length() < MAX_HEAD_CHARACTERS && text.read(buffer.clear()) >= 0) {
        lines.append(buffer.flip());
      }
    } catch (EOFException | CharacterCodingException cutOff) {
      Util.swallow(cutOff, null);
    }
    int end = Math.max(lines.lastIndexOf("\n"), lines.lastIndexOf("\r")) + 1;
    return new BufferedReader(new StringReader(lines.substring(0, end)));
  }
}
