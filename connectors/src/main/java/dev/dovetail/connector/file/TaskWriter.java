package dev.dovetail.connector.file;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Tasks;
import dev.dovetail.exec.memory.Reservation;
import dev.dovetail.exec.table.FileFormat;
import dev.dovetail.exec.table.FileOutput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.rel.externalize.RelJson;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.util.JsonBuilder;

/**
 * Writes one task's rows. Each attempt has a new folder or file inside {@code parts}, so one that
 * fails or is repeated changes nothing that another has written. It never makes {@code parts}
 * itself, so one that outlives its statement can write nothing.
 *
 * @param columns and {@code partitionColumns} are fields as {@link RelJson} gives them
 */
record TaskWriter(
    String format,
    String location,
    String root,
    List<Object> columns,
    List<Object> partitionColumns,
    Map<String, String> properties,
    String parts,
    boolean isFolder)
    implements FileOutput.PartWriter {
  static TaskWriter of(
      FileFormat format, FileFormat.Definition definition, Path parts, boolean isFolder)
      throws IOException {
    return new TaskWriter(
        format.name(),
        definition.location().toString(),
        definition.root().toRealPath().toString(),
        toJson(definition.columns()),
        toJson(definition.partitionColumns()),
        Map.copyOf(definition.properties()),
        parts.toString(),
        isFolder);
  }

  private static List<Object> toJson(List<RelDataTypeField> fields) {
    RelJson json = RelJson.create().withJsonBuilder(new JsonBuilder());
    return fields.stream().map(field -> requireNonNull(json.toJson(field))).toList();
  }

  @Override
  public FileOutput.Part write(
      Enumerator<Batch> rows, RelDataTypeFactory types, Reservation memory, Tasks tasks) {
    FileFormat.Definition definition =
        new FileFormat.Definition(
            Path.of(location),
            Path.of(root),
            RelJson.create().toType(types, columns).getFieldList(),
            RelJson.create().toType(types, partitionColumns).getFieldList(),
            List.of(),
            properties);
    FileEncoder encoder =
        ((BaseFileFormat) FileFormat.named(format)).with(properties).encoder(definition, List.of());
    RowWriter.Shape shape = isFolder ? RowWriter.Shape.FOLDER : RowWriter.Shape.PART_OF_FILE;
    String place = UUID.randomUUID().toString();
    try (RowWriter writer = new RowWriter(definition, encoder, folder().resolve(place), shape)) {
      long count = writer.write(rows, memory, tasks);
      return new FileOutput.Part(place, count, encoder.warning().orElse(null));
    } catch (IOException e) {
      throw Staging.failure(Path.of(location), e);
    }
  }

  /** The same path may lead elsewhere on this machine. */
  private Path folder() throws IOException {
    Path folder = Path.of(parts);
    if (!Files.isDirectory(folder)) {
      throw Staging.refusal(
          Path.of(location),
          "an executor does not see " + parts + ". All machines must share the location");
    } else if (!folder.toRealPath().startsWith(Path.of(root).toRealPath())) {
      throw Staging.refusal(
          Path.of(location), "on an executor it does not lead to a place below file_root, " + root);
    }
    return folder;
  }
}
