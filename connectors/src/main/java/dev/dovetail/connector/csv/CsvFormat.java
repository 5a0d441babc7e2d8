package dev.dovetail.connector.csv;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import dev.dovetail.connector.file.BaseFileFormat;
import dev.dovetail.connector.file.DataFile;
import dev.dovetail.connector.file.FileColumn;
import dev.dovetail.connector.file.FileContents;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * {@code STORED AS CSV}: UTF-8 text whose fields are separated by commas, semicolons, tabs or bars.
 */
public final class CsvFormat extends BaseFileFormat {
  /** Surveys made to infer the columns, kept until their files are first read. */
  private final Map<DataFile, Survey> unread = new ConcurrentHashMap<>();

  @Override
  public String name() {
    return "CSV";
  }

  @Override
  public boolean recognizes(Path file) {
    return Set.of("csv", "tsv").contains(Ascii.toLowerCase(MoreFiles.getFileExtension(file)));
  }

  @Override
  protected boolean countsRows() {
    return true;
  }

  @Override
  protected List<FileColumn> inferColumns(List<DataFile> files) {
    List<Survey> surveys = new ArrayList<>();
    for (DataFile file : files) {
      Survey survey = Survey.of(file, List.of());
      unread.put(file, survey);
      if (survey.layout().width() > 0) {
        surveys.add(survey);
      }
    }
    if (surveys.isEmpty()) {
      throw Cell.refuse(files.get(0), 1, "the file is empty, so it names no columns");
    }
    return Inference.columns(surveys);
  }

  @Override
  protected FileContents read(DataFile file, List<FileColumn> columns) {
    Survey kept = unread.remove(file);
    Survey survey =
        kept != null ? kept : Survey.of(file, Lists.transform(columns, FileColumn::name));
    return new CsvContents(survey, columns);
  }
}
