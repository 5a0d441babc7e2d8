package dev.dovetail.connector.parquet;

import dev.dovetail.connector.file.DataFile;
import dev.dovetail.exec.batch.DataException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.function.LongConsumer;
import java.util.zip.CRC32;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;

/**
 * Walks the pages of one column chunk. Only one page is in memory at a time, and of one whose body
 * is not asked for, at most the start is read.
 */
final class PageReader {
  private static final int MAX_PAGE_BYTES = 1 << 30;
  private static final int MAX_HEADER_BYTES = 16 << 20;

  /** Enough for nearly any header. */
  private static final int HEADER_BYTES = 256;

  /** Small pages come several to a read. */
  private static final int MIN_READ_BYTES = 8 << 10;

  private final DataFile file;
  private final FileChannel channel;
  private final LongConsumer admission;
  private final CompressionCodec codec;
  private final Buffers buffers;
  private long nextHeader;

  /** The bytes of the file that the buffer of stored bytes holds. */
  private long windowStart;

  private int windowLength;
  private boolean isWindowChecked;

  /** Space for one column's pages, which a scan passes on from one row group to the next. */
  static final class Buffers {
    private byte[] stored = new byte[0];
    private byte[] plain = new byte[0];
    private final Decompressor decompressor;

    Buffers(boolean holdsText) {
      decompressor = new Decompressor(holdsText);
    }
  }

  /** A page's header, and where in the file its body starts. */
  record Header(PageHeader fields, long body) {
    boolean isData() {
      return fields.isSetData_page_header() || fields.isSetData_page_header_v2();
    }

    /** Returns how many values a data page has, counting NULLs. */
    int values() {
      return fields.isSetData_page_header_v2()
          ? fields.getData_page_header_v2().getNum_values()
          : fields.getData_page_header().getNum_values();
    }
  }

  /** {@code admission} is told the bytes that each page takes before it is read, and may refuse. */
  PageReader(
      DataFile file,
      FileChannel channel,
      ChunkEntry chunk,
      Buffers buffers,
      LongConsumer admission) {
    this.file = file;
    this.channel = channel;
    this.codec = chunk.codec();
    this.buffers = buffers;
    this.admission = admission;
    this.nextHeader = chunk.firstHeader();
  }

  /** Moves to the next page. The bytes of the last that was read are lost. */
  Header next() throws IOException {
    Bytes.check(nextHeader >= 0 && nextHeader < file.size(), "a page lies outside the file");
    Header header = header();
    int storedSize = header.fields.getCompressed_page_size();
    int size = header.fields.getUncompressed_page_size();
    nextHeader = header.body + storedSize;
    Bytes.check(
        storedSize >= 0 && size >= 0 && nextHeader <= file.size(), "a page's size is wrong");
    if (size > MAX_PAGE_BYTES || storedSize > MAX_PAGE_BYTES) {
      throw new DataException("a page is larger than 1GB");
    }
    return header;
  }

  /** Only parsing a header tells how long it is. */
  private Header header() throws IOException {
    int most = (int) Math.min(file.size() - nextHeader, MAX_HEADER_BYTES);
    for (int tried = HEADER_BYTES; ; tried *= 16) {
      int length = Math.min(tried, most);
      ByteArrayInputStream in = stream(nextHeader, length);
      try {
        PageHeader fields = Bytes.parse(new PageHeader(), in, length, "a page's header");
        return new Header(fields, nextHeader + length - in.available());
      } catch (DataException e) {
        if (length == most) {
          throw e;
        }
      }
    }
  }

  private ByteArrayInputStream stream(long position, int length) throws IOException {
    int start = fetch(position, length);
    return new ByteArrayInputStream(buffers.stored, start, length);
  }

  /** Returns the bytes of any page that was passed, which the next call overwrites. */
  Page read(Header page) throws IOException {
    PageHeader header = page.fields;
    int storedSize = header.getCompressed_page_size();
    int size = header.getUncompressed_page_size();
    // A dictionary is decoded whole, beside its page.
    admission.accept(storedSize + (long) size * (page.isData() ? 1 : 2));
    int start = fetch(page.body, storedSize);
    if (!isWindowChecked) {
      file.checkUnchanged();
      isWindowChecked = true;
    }
    Page stored = new Page(buffers.stored, start, start + storedSize);
    if (header.isSetCrc()) {
      CRC32 crc = new CRC32();
      crc.update(stored.bytes, start, storedSize);
      Bytes.check((int) crc.getValue() == header.getCrc(), "a page's checksum is wrong");
    }
    // In a page of version 2 the levels come first, and are never compressed.
    DataPageHeaderV2 v2 = header.getData_page_header_v2();
    int levels =
        v2 == null
            ? 0
            : v2.getRepetition_levels_byte_length() + v2.getDefinition_levels_byte_length();
    Bytes.check(
        levels >= 0 && levels <= Math.min(storedSize, size), "a page is shorter than its levels");
    if (codec == CompressionCodec.UNCOMPRESSED
        || levels == storedSize
        || (v2 != null && !v2.isIs_compressed())) {
      return stored;
    }
    buffers.plain = withRoom(buffers.plain, size);
    System.arraycopy(stored.bytes, stored.take(levels), buffers.plain, 0, levels);
    buffers.decompressor.decompress(codec, stored, buffers.plain, levels, size - levels);
    return new Page(buffers.plain, 0, size);
  }

  /** Has some of the file's bytes in the buffer, and returns where they start there. */
  private int fetch(long position, int length) throws IOException {
    if (position < windowStart || position + length > windowStart + windowLength) {
      windowStart = position;
      windowLength =
          (int) Math.min(file.size() - position, Math.max(length + HEADER_BYTES, MIN_READ_BYTES));
      isWindowChecked = false;
      buffers.stored = withRoom(buffers.stored, windowLength);
      Bytes.readFully(channel, position, buffers.stored, windowLength);
    }
    return (int) (position - windowStart);
  }

  private static byte[] withRoom(byte[] buffer, int size) {
    // Pages of a column are about equal, so a little slack spares most reallocation.
    return buffer.length >= size + Bytes.PADDING
        ? buffer
        : new byte[size + size / 8 + Bytes.PADDING];
  }
}
