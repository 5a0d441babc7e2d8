package dev.dovetail.connector.csv;

import com.google.common.collect.Lists;
import dev.dovetail.connector.encode.CsvEncoder;
import dev.dovetail.connector.file.BaseFileFormat;
import dev.dovetail.connector.file.DataFile;
import dev.dovetail.connector.file.FileColumn;
import dev.dovetail.connector.file.FileContents;
import dev.dovetail.connector.file.FileEncoder;
import dev.dovetail.connector.file.TextFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** {@code STORED AS CSV}: delimited text, as spreadsheets, databases and Hive write it. */
public final class CsvFormat extends TextFormat {
  /** Surveys made to infer the columns, kept until their files are first read. */
  private final Map<DataFile, Survey> unread = new ConcurrentHashMap<>();

  private final Dialect dialect;

  public CsvFormat() {
    this(Map.of());
  }

  private CsvFormat(Map<String, String> properties) {
    dialect = new Dialect(properties);
  }

  @Override
  protected BaseFileFormat with(Map<String, String> properties) {
    return new CsvFormat(properties);
  }

  @Override
  protected Map<String, String> properties() {
    return dialect.properties;
  }

  @Override
  public List<String> propertyNames() {
    return List.copyOf(dialect.names);
  }

  @Override
  public String name() {
    return "CSV";
  }

  @Override
  public boolean recognizes(Path file) {
    return file.toString().matches("(?is).*\\.[ct]sv(\\.gz)?");
  }

  @Override
  protected FileEncoder encoder(Definition files, List<FileColumn> readBack) {
    readBack.forEach(column -> Reading.of(column.type().name()));
    return new CsvEncoder(files, dialect.names, dialect.separator, dialect.quote, dialect.nullText);
  }

  @Override
  protected List<FileColumn> inferColumns(List<DataFile> files) {
    List<Survey> all = files.stream().map(file -> Survey.of(file, dialect, List.of())).toList();
    all.forEach(survey -> unread.put(survey.file(), survey));
    List<Survey> surveys = all.stream().filter(survey -> survey.layout().width > 0).toList();
    if (surveys.isEmpty()) {
      throw Cell.refuse(files.get(0), 1, "the file is empty, so it names no columns. Declare them");
    }
    return Inference.columns(surveys);
  }

  @Override
  protected FileContents read(DataFile file, List<FileColumn> columns) {
    Survey kept = unread.remove(file);
    List<String> names = Lists.transform(columns, FileColumn::name);
    return contents(kept != null ? kept : Survey.of(file, dialect, names), columns);
  }

  @Override
  protected boolean canCut(DataFile file) {
    return dialect.canCut(file);
  }

  @Override
  protected FileContents readStretch(DataFile file, List<FileColumn> columns, long at, long bytes)
      throws IOException {
    Layout layout = new Layout(file, dialect, Lists.transform(columns, FileColumn::name), false);
    long line = at == 0 ? layout.title.lines().count() + 1 : layout.firstLine;
    Block block = new Block(file, layout, at, bytes, line);
    return contents(Survey.of(file, layout, List.of(block)), columns);
  }

  private static FileContents contents(Survey survey, List<FileColumn> columns) {
    IntStream read = IntStream.range(0, survey.rowCounts().isEmpty() ? 0 : columns.size());
    return new CsvContents(
        survey, read.mapToObj(i -> CsvColumn.of(survey, columns.get(i), i)).toList());
  }
}
