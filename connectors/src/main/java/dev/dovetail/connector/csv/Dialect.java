package dev.dovetail.connector.csv;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.dovetail.connector.file.DataFile;
import dev.dovetail.connector.file.TextFormat;
import dev.dovetail.exec.batch.DataException;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.Charset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What TBLPROPERTIES states about a table's text. What is null is told from each file. */
final class Dialect {
  /** Stands for no character: Unicode keeps it out of text. */
  static final char NONE = '\uFFFF';

  private static final char NO_SEPARATOR = '\uFFFC';
  static final String ENCODING =
      "the text has another encoding, or is packed and not named .gz. Set 'serialization.encoding'";
  static final String QUOTING = "'quote.delim' ('' for none) or 'escape.delim'";
  static final String SKIPPING =
      ". For a title or a footer, set 'skip.header.line.count' or 'skip.footer.line.count'";

  final @Nullable Character separator;
  final @Nullable Character quote;
  final @Nullable Character escape;
  final @Nullable Integer headerLines;
  final @Nullable Integer footerLines;
  final boolean padsRows;
  final @Nullable String nullText;
  final @Nullable NumberText numbers;
  final List<DateTimeFormatter> formats = new ArrayList<>();
  final Charset encoding;
  final Map<String, String> properties;
  final List<String> names = new ArrayList<>();

  Dialect(Map<String, String> properties) {
    this.properties = properties;
    separator = get("field.delim", text -> text.isEmpty() ? NO_SEPARATOR : character(text));
    quote = get("quote.delim", Dialect::character);
    escape = get("escape.delim", Dialect::character);
    headerLines = get("skip.header.line.count", Dialect::count);
    footerLines = get("skip.footer.line.count", Dialect::count);
    padsRows = "true".equalsIgnoreCase(get("null.padding", text -> text));
    nullText = get("serialization.null.format", text -> text.equals("\\\\N") ? "\\N" : text);
    numbers = get("decimal.separator", NumberText::of);
    get("date.format", text -> formats.add(DateText.format(text)));
    get("timestamp.formats", this::addFormats);
    encoding = requireNonNullElse(get("serialization.encoding", Charset::forName), UTF_8);
  }

  private <T> @Nullable T get(String name, Function<String, T> parser) {
    names.add(name);
    String text = properties.get(name);
    try {
      return text == null ? null : parser.apply(text);
    } catch (IllegalArgumentException e) {
      String cause = name.endsWith("encoding") ? "Java has no such encoding" : e.getMessage();
      throw new DataException("'%s' cannot be '%s': %s".formatted(name, text, cause), e);
    }
  }

  /** Takes Hive's spellings too: an escape sequence, or the character's number. */
  private static char character(String text) {
    String plain = text.length() > 1 ? text.replace("\\u0001", "\\1").translateEscapes() : text;
    plain = text.matches("\\d{1,3}") ? Character.toString(Integer.parseInt(text)) : plain;
    checkArgument(plain.length() < 2 && !plain.matches("\\R"), "it must be one character");
    return plain.isEmpty() ? NONE : plain.charAt(0);
  }

  private boolean addFormats(String text) {
    return formats.addAll(Stream.of(text.split("(?<!\\\\),")).map(DateText::format).toList());
  }

  private static int count(String text) {
    checkArgument(text.matches("\\d{1,9}"), "it must be a number of lines");
    return Integer.parseInt(text);
  }

  /** Whether the ends of rows can be found in a file's bytes, without decoding them. */
  boolean canCut(DataFile file) {
    return !TextFormat.isGzip(file)
        && escape == null
        && encoding.name().matches("UTF-8|US-ASCII|ISO-8859-\\d+|windows-125\\d")
        && Stream.of(separator, quote).allMatch(c -> c == null || c < 128 || c >= NO_SEPARATOR);
  }

  /** The text of a range of a file's bytes, without a byte order mark and some characters. */
  BufferedReader open(DataFile file, long offset, long length, int skipped) throws IOException {
    BufferedReader text = TextFormat.text(file, offset, length, encoding, skipped);
    return length < file.size() && !canCut(file) ? TextFormat.wholeLines(text) : text;
  }
}
