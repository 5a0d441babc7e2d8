package dev.dovetail.connector.parquet;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.batch.Outlined;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.SharedDictionary;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.batch.VectorBuilder;
import java.io.IOException;
import java.util.Arrays;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/**
 * Reads one leaf of one row group, front to back. Its values are numbered from 0, NULLs included,
 * so that outside lists their numbers are their rows'. A page that nobody needs is not read, nor is
 * the dictionary until a page needs it.
 */
final class ChunkReader {
  /** With fewer than one row in this many selected, only those are decoded. */
  private static final int SPARSE = 3;

  private final PageReader pages;
  private final ParquetColumn column;
  private final long valueCount;
  private final SharedDictionary shared;
  private PageReader.@Nullable Header dictionaryPage;
  private @Nullable Dictionary dictionary;

  /** The current page's header until its body is read, and then that body. */
  private PageReader.@Nullable Header unread;

  private Page page = new Page(new byte[0], 0, 0);
  private Encoding encoding = Encoding.PLAIN;

  /** The next value of the current page, and the first value after it. */
  private long position;

  private long pageEnd;

  /** The current page's decoders. A page of NULLs may lack even the header of its values. */
  private @Nullable RunDecoder repetitions;

  private @Nullable RunDecoder definitions;
  private @Nullable RunDecoder codeRuns;
  private @Nullable ValueDecoder values;

  /** The definition levels that were read last, unless none of their values was NULL. */
  private int @Nullable [] levels;

  /** The codes that were read last, and the number of the first. */
  private int[] codes = new int[0];

  private long firstCoded = -1;
  private boolean hasNullCodes;

  /** Some values of a leaf inside lists or structs, with their levels. */
  record Entries(int[] repetitions, int[] definitions, Vector values) {}

  ChunkReader(PageReader pages, ParquetColumn column, long valueCount, SharedDictionary shared) {
    this.shared = shared;
    this.pages = pages;
    this.column = column;
    this.valueCount = valueCount;
  }

  /**
   * Of {@code count} values, returns those at the positions {@code (rows, selected)}. They come
   * after those read earlier, or are those whose {@link #codes} were read last.
   */
  Vector read(long first, int count, int @Nullable [] rows, int selected) throws IOException {
    if (first == firstCoded) {
      return lookUp(rows, selected);
    }
    seek(first);
    if (pageEnd - first >= count) {
      return readFromPage(count, rows, selected);
    }
    VectorBuilder result = VectorBuilder.of(column.type(), count);
    while (result.size() < count) {
      seek(position);
      int size = (int) Math.min(pageEnd - position, count - result.size());
      result.append(readFromPage(size, null, size), null, size);
    }
    return result.build().select(rows, selected);
  }

  /** Returns at least one value, and at most so many. */
  Entries entries(long first, int most) throws IOException {
    seek(first);
    int count = (int) Math.min(pageEnd - first, most);
    int[] repeated = new int[count];
    if (repetitions != null) {
      repetitions.read(repeated, count);
    }
    Vector read = readFromPage(count, null, count);
    int[] defined = levels;
    if (defined == null) {
      defined = new int[count];
      Arrays.fill(defined, column.definition);
    }
    return new Entries(repeated, defined, read);
  }

  /** Returns the dictionary, if it is small and some values are all codes of it. */
  @Nullable Vector dictionary(long first, int count) throws IOException {
    if (first != firstCoded) {
      findPage(first);
      if (pageEnd - first < count
          || !isCoded()
          || dictionaryPage == null
          || !Dictionary.isSmall(entryCount(dictionaryPage), valueCount)) {
        return null;
      }
    }
    return dictionary().entries(column.definition > 0);
  }

  /** Returns each value's position in the dictionary. Only the selected ones need be true. */
  int[] codes(long first, int count, int @Nullable [] rows, int selected) throws IOException {
    if (first != firstCoded) {
      seek(first);
      readCodes(count, rows, selected);
    }
    return codes;
  }

  private void findPage(long target) throws IOException {
    while (pageEnd <= target) {
      PageReader.Header header = Outlined.call(pages::next);
      if (header.isData()) {
        Bytes.check(
            header.values() >= 0 && header.values() <= valueCount - pageEnd,
            "a column has more values than its row group has rows");
        position = pageEnd;
        pageEnd += header.values();
        unread = header;
        encoding =
            header.fields().isSetData_page_header_v2()
                ? header.fields().getData_page_header_v2().getEncoding()
                : header.fields().getData_page_header().getEncoding();
      } else if (header.fields().isSetDictionary_page_header()) {
        Bytes.check(dictionaryPage == null, "a column has two dictionaries");
        dictionaryPage = header;
      }
    }
  }

  private void seek(long target) throws IOException {
    if (position != target || position == pageEnd || unread != null) {
      Outlined.call(() -> skipTo(target));
    }
  }

  private long skipTo(long target) throws IOException {
    findPage(target);
    if (unread != null) {
      startPage(unread);
      unread = null;
    }
    while (position < target) {
      int count = (int) Math.min(target - position, Batch.TARGET_ROWS);
      if (repetitions != null) {
        repetitions.skip(count);
      }
      int present = readLevels(count);
      if (present > 0 && isCoded()) {
        codeRuns().skip(present);
      } else if (present > 0) {
        values().skip(present);
      }
    }
    return position;
  }

  private boolean isCoded() {
    return encoding == Encoding.RLE_DICTIONARY || encoding == Encoding.PLAIN_DICTIONARY;
  }

  private static int entryCount(PageReader.Header header) {
    int size = header.fields().getDictionary_page_header().getNum_values();
    Bytes.check(size >= 0, "a dictionary's size is negative");
    return size;
  }

  /** The first call must come before the page's body is read, whose buffers it uses. */
  private Dictionary dictionary() throws IOException {
    dictionary = dictionary == null ? Outlined.call(this::readDictionary) : dictionary;
    return dictionary;
  }

  private Dictionary readDictionary() throws IOException {
    PageReader.Header header = dictionaryPage;
    Vector entries =
        header == null
            ? column.type().nulls(0)
            : column.convert(
                ValueDecoder.plain(column, pages.read(header)).read(entryCount(header)));
    return new Dictionary(entries, valueCount, shared);
  }

  private void startPage(PageReader.Header header) throws IOException {
    if (isCoded()) {
      dictionary();
    }
    page = pages.read(header);
    codeRuns = null;
    values = null;
    DataPageHeaderV2 v2 = header.fields().getData_page_header_v2();
    if (v2 != null) {
      repetitions = levels(page.slice(v2.getRepetition_levels_byte_length()), column.repetition);
      definitions = levels(page.slice(v2.getDefinition_levels_byte_length()), column.definition);
    } else {
      DataPageHeader v1 = header.fields().getData_page_header();
      repetitions = levelsAfterLength(v1.getRepetition_level_encoding(), column.repetition);
      definitions = levelsAfterLength(v1.getDefinition_level_encoding(), column.definition);
    }
  }

  private @Nullable RunDecoder levelsAfterLength(Encoding levelEncoding, int highest) {
    if (highest == 0) {
      return null;
    } else if (levelEncoding != Encoding.RLE) {
      throw new DataException("its level encoding " + levelEncoding + " is not supported");
    }
    return levels(page.slice(page.readInt()), highest);
  }

  private static @Nullable RunDecoder levels(Page bytes, int highest) {
    return highest == 0
        ? null
        : new RunDecoder(bytes, Integer.SIZE - Integer.numberOfLeadingZeros(highest));
  }

  private RunDecoder codeRuns() {
    codeRuns = codeRuns == null ? new RunDecoder(page, page.readUnsigned(1)) : codeRuns;
    return codeRuns;
  }

  private ValueDecoder values() {
    values = values == null ? ValueDecoder.of(encoding, column, page) : values;
    return values;
  }

  /** Moves past some values' definition levels, and returns how many of them are not NULL. */
  private int readLevels(int count) {
    position += count;
    levels = null;
    int highest = column.definition;
    if (definitions == null || definitions.skipIfAll(highest, count)) {
      return count;
    }
    int[] read = new int[count];
    definitions.read(read, count);
    int present = 0;
    for (int i = 0; i < count; i++) {
      present += isEqual(read[i], highest);
    }
    levels = present == count ? null : read;
    return present;
  }

  /** Returns 1 or 0 without a branch, which NULLs would make unpredictable. */
  private static int isEqual(int level, int highest) {
    return ((level ^ highest) - 1) >>> 31;
  }

  private Vector readFromPage(int count, int @Nullable [] rows, int selected) {
    if (isCoded()) {
      readCodes(count, rows, selected);
      return lookUp(rows, selected);
    }
    int present = readLevels(count);
    int[] defined = levels;
    if (defined == null) {
      ValueDecoder decoder = values();
      return column.convert(
          Outlined.call(
              () -> rows == null ? decoder.read(count) : decoder.read(count, rows, selected)));
    } else if (present == 0) {
      return column.type().nulls(selected);
    }
    int[] positions = new int[count];
    for (int i = 0, next = 0; i < count; i++) {
      int isPresent = isEqual(defined[i], column.definition);
      positions[i] = next | (isPresent - 1);
      next += isPresent;
    }
    for (int i = 0; rows != null && i < selected; i++) {
      positions[i] = positions[rows[i]];
    }
    return column.convert(values().read(present)).gatherOrNull(positions, selected);
  }

  private void readCodes(int count, int @Nullable [] rows, int selected) {
    Outlined.run(() -> decodeCodes(count, rows, selected));
  }

  private void decodeCodes(int count, int @Nullable [] rows, int selected) {
    firstCoded = position;
    codes = codes.length == count ? codes : new int[count];
    int present = readLevels(count);
    int[] defined = levels;
    hasNullCodes = defined != null;
    Dictionary entries = requireNonNull(dictionary);
    if (defined == null && rows != null && selected < count / SPARSE) {
      codeRuns().read(codes, count, rows, selected);
      entries.check(codes, rows, selected);
      return;
    } else if (present > 0) {
      codeRuns().read(codes, present);
    }
    entries.check(codes, present);
    if (defined != null) {
      spread(codes, present, defined, column.definition, entries.size());
    }
  }

  /** Moves the codes at the front of an array to their rows, and gives the others NULL's. */
  private static void spread(int[] codes, int present, int[] levels, int highest, int nullCode) {
    int next = present;
    for (int i = codes.length - 1; i >= 0; i--) {
      int isPresent = isEqual(levels[i], highest);
      next -= isPresent;
      codes[i] = nullCode + ((codes[next] - nullCode) & -isPresent);
    }
  }

  private Vector lookUp(int @Nullable [] rows, int selected) {
    Vector entries = requireNonNull(dictionary).entries(hasNullCodes);
    return entries.gather(
        rows == null ? codes : Selections.compose(codes, rows, selected), selected);
  }
}
