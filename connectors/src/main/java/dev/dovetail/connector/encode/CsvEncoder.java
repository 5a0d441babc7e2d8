package dev.dovetail.connector.encode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.dovetail.connector.file.FieldText;
import dev.dovetail.connector.file.FileEncoder;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.table.FileFormat;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Writes UTF-8 text as RFC 4180 has it, but with Unix line ends. A value is quoted where it could
 * be taken for another, so NULL is an empty field and the empty string is {@code ""}.
 */
public final class CsvEncoder implements FileEncoder {
  private static final String SEPARATOR = "field.delim";
  private static final String QUOTE = "quote.delim";
  private static final String HEADER = "skip.header.line.count";
  private static final String NULL = "serialization.null.format";
  private static final List<String> PROPERTIES = List.of(SEPARATOR, QUOTE, HEADER, NULL);
  private static final char HIVE_SEPARATOR = '\u0001';
  private static final CharMatcher RISKY_ENDS = CharMatcher.anyOf(" \t\u00a0#\uFEFF");

  private final List<RelDataTypeField> columns;
  private final List<ColumnType> types;
  private final Map<String, String> properties;
  private final char separator;
  private final String quote;
  private final String nullText;
  private final boolean isGzip;
  private final CharMatcher special;
  private volatile boolean needsNullFormat;

  /**
   * Takes a table's separator, quote and text for NULL as they are parsed, if they are stated.
   *
   * @param known the properties that reading obeys
   */
  public CsvEncoder(
      FileFormat.Definition definition,
      List<String> known,
      @Nullable Character separator,
      @Nullable Character quote,
      @Nullable String nullText) {
    checkProperties(definition.properties(), known);
    columns = definition.columns();
    types = columns.stream().map(column -> ColumnType.of(column.getType())).toList();
    columns.forEach(column -> checkType(column, ColumnType.of(column.getType())));
    String name = definition.location().toString().toLowerCase(Locale.ROOT);
    isGzip = name.endsWith(".gz");
    char usual = name.endsWith(".tsv") || name.endsWith(".tsv.gz") ? '\t' : ',';
    this.separator = requireNonNullElse(separator, usual);
    boolean isHive = this.separator == HIVE_SEPARATOR;
    this.nullText = requireNonNullElse(nullText, isHive ? "\\N" : "");
    properties = new LinkedHashMap<>(definition.properties());
    properties.putIfAbsent(SEPARATOR, String.valueOf(usual));
    properties.putIfAbsent(QUOTE, isHive ? "" : "\"");
    properties.putIfAbsent(HEADER, isHive ? "0" : "1");
    properties.putIfAbsent(NULL, this.nullText);
    properties.putIfAbsent("decimal.separator", ".");
    this.quote = "".equals(properties.get(QUOTE)) ? "" : requireNonNullElse(quote, '"').toString();
    special = CharMatcher.anyOf(this.separator + this.quote + "\r\n").precomputed();
    if (this.quote.indexOf(this.separator) >= 0 || special.matchesAnyOf(this.nullText)) {
      throw new DataException("The separator, the quote and the text for NULL must differ");
    }
  }

  private static void checkProperties(Map<String, String> stated, List<String> known) {
    stated.forEach(
        (name, value) -> {
          boolean obeyed =
              switch (name) {
                case HEADER -> value.matches("[01]");
                case SEPARATOR -> !value.isEmpty();
                default -> PROPERTIES.contains(name) || !known.contains(name);
              };
          if (!obeyed) {
            throw new DataException("CSV cannot be written with '%s'='%s'".formatted(name, value));
          }
        });
  }

  private static void checkType(RelDataTypeField column, ColumnType type) {
    if (type.name() == SqlTypeName.ANY || type.name() == SqlTypeName.OTHER) {
      throw LeafType.unwritable(column.getName(), column.getType());
    }
    type.parts().forEach(part -> checkType(column, part));
  }

  @Override
  public String extension() {
    return isGzip ? ".csv.gz" : ".csv";
  }

  @Override
  public Map<String, String> properties() {
    return properties;
  }

  @Override
  public Optional<String> warning() {
    return Optional.of(
            "The file has empty strings, or rows of nothing but NULL. To read them back as they are,"
                + " give its table TBLPROPERTIES ('%s'='%s').".formatted(NULL, nullText))
        .filter(message -> needsNullFormat);
  }

  @Override
  public void begin(OutputStream file) throws IOException {
    StringBuilder header = new StringBuilder();
    if ("1".equals(properties.get(HEADER))) {
      for (RelDataTypeField column : columns) {
        header.append(field(column.getName(), column)).append(separator);
      }
      header.setCharAt(header.length() - 1, '\n');
    }
    pack(List.of(header.toString().getBytes(UTF_8))).writeTo(file);
  }

  /** Only the whole file has a header. */
  @Override
  public void beginPart(OutputStream file) {}

  @Override
  public void appendPart(Path part, OutputStream file) throws IOException {
    Files.copy(part, file);
  }

  @Override
  public Piece encode(List<Batch> rows) {
    return pack(rows.stream().map(this::lines).toList());
  }

  /** A gzip file may be several, end to end, so each thread packs its own. */
  private Piece pack(List<byte[]> texts) {
    Piece plain =
        file -> {
          for (byte[] text : texts) {
            file.write(text);
          }
        };
    if (!isGzip) {
      return plain;
    }
    Buffer packed = new Buffer();
    try (OutputStream gzip = new GZIPOutputStream(packed)) {
      plain.writeTo(gzip);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return packed::writeTo;
  }

  private byte[] lines(Batch batch) {
    StringBuilder text = new StringBuilder();
    boolean doubtful = false;
    for (int row = 0; row < batch.size(); row++) {
      boolean allNull = true;
      for (int i = 0; i < types.size(); i++) {
        Object value = types.get(i).get(batch.column(i), row);
        RelDataTypeField column = columns.get(i);
        text.append(value == null ? nullText : field(FieldText.of(value, column.getType()), column))
            .append(i == types.size() - 1 ? '\n' : separator);
        allNull &= value == null;
        doubtful |= "".equals(value);
      }
      doubtful |= allNull;
    }
    if (doubtful && nullText.isEmpty()) {
      needsNullFormat = true;
    }
    return text.toString().getBytes(UTF_8);
  }

  private String field(String text, RelDataTypeField column) {
    boolean mustQuote = text.equals(nullText) || special.matchesAnyOf(text);
    if (quote.isEmpty() && mustQuote) {
      throw new DataException(
          "The value '%s' of column %s cannot be written without quotes. Set '%s'"
              .formatted(Ascii.truncate(text, 60, "..."), column.getName(), QUOTE));
    } else if (quote.isEmpty()) {
      return text;
    }
    boolean mayBeMisread =
        text.isEmpty()
            || text.equals("\\N")
            || RISKY_ENDS.matches(text.charAt(0))
            || RISKY_ENDS.matches(text.charAt(text.length() - 1));
    return mustQuote || mayBeMisread ? quote + text.replace(quote, quote + quote) + quote : text;
  }
}
