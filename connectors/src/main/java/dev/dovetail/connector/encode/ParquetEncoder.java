package dev.dovetail.connector.encode;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.io.ByteStreams;
import dev.dovetail.connector.file.FileEncoder;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.table.FileFormat;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;

/**
 * Writes Parquet straight from vectors; each piece is a row group. {@code Shredder} splits a column
 * into leaves, and {@code ChunkEncoder} makes pages of each. Parquet's own library supplies only
 * the footer and page headers.
 */
public final class ParquetEncoder implements FileEncoder {
  /** The table property that names the codec, as in Hive. */
  public static final String COMPRESSION = "parquet.compression";

  private static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);
  private static final int BYTES_PER_CHUNK = 800;

  private final List<Shredder> columns;
  private final Map<String, String> properties;
  private final CompressionCodec codec;
  private final int leaves;

  /** Those of the file that is being written, and where the next one starts. */
  private final List<RowGroup> groups = new ArrayList<>();

  private long position;

  public ParquetEncoder(FileFormat.Definition definition) {
    columns = definition.columns().stream().map(Shredder::new).toList();
    leaves = columns.stream().mapToInt(column -> column.leaves.size()).sum();
    properties = definition.properties();
    String name = properties.getOrDefault(COMPRESSION, CompressionCodec.SNAPPY.name());
    codec =
        Pages.CODECS.stream()
            .filter(each -> each.name().equalsIgnoreCase(name))
            .findFirst()
            .orElseThrow(
                () ->
                    new DataException(
                        "The compression cannot be '%s': use one of %s"
                            .formatted(name, Pages.CODECS)));
  }

  @Override
  public String extension() {
    return ".parquet";
  }

  @Override
  public Map<String, String> properties() {
    return properties;
  }

  @Override
  public long byteSize() {
    return (long) BYTES_PER_CHUNK * leaves * groups.size();
  }

  @Override
  public void begin(OutputStream file) throws IOException {
    groups.clear();
    file.write(MAGIC);
    position = MAGIC.length;
  }

  @Override
  public Piece encode(List<Batch> rows) {
    Pages pages = new Pages(codec);
    List<ColumnChunk> chunks = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      Shredder column = columns.get(i);
      List<List<Shredder.Slots>> shredded = new ArrayList<>();
      for (Batch batch : rows) {
        shredded.add(column.shred(batch.column(i).prefix(batch.size())));
      }
      for (int leaf = 0; leaf < column.leaves.size(); leaf++) {
        int index = leaf;
        List<Shredder.Slots> parts = shredded.stream().map(each -> each.get(index)).toList();
        ChunkEncoder chunk = new ChunkEncoder(column.leaves.get(leaf), parts, pages);
        chunks.add(new ColumnChunk().setFile_offset(0).setMeta_data(chunk.encode()));
      }
    }
    RowGroup group =
        new RowGroup(chunks, pages.plainBytes(), rows.stream().mapToLong(Batch::size).sum())
            .setTotal_compressed_size(pages.storedBytes());
    List<byte[]> contents = pages.contents;
    return file -> append(group, contents, file);
  }

  private void append(RowGroup group, List<byte[]> contents, OutputStream file) throws IOException {
    for (byte[] bytes : contents) {
      file.write(bytes);
    }
    add(group, 0);
  }

  @Override
  public void appendPart(Path part, OutputStream file) throws IOException {
    try (FileChannel channel = FileChannel.open(part)) {
      InputStream in = Channels.newInputStream(channel);
      long tail = channel.size() - Integer.BYTES - MAGIC.length;
      channel.position(tail);
      long footer = tail - Integer.reverseBytes(new DataInputStream(in).readInt());
      channel.position(footer);
      for (RowGroup group : Util.readFileMetaData(new BufferedInputStream(in)).getRow_groups()) {
        add(group, group.getFile_offset());
      }
      channel.position(MAGIC.length);
      ByteStreams.limit(in, footer - MAGIC.length).transferTo(file);
    }
  }

  /** Records a row group as the file's next, whose offsets counted it as starting elsewhere. */
  private void add(RowGroup group, long start) {
    long shift = position - start;
    for (ColumnChunk chunk : group.getColumns()) {
      ColumnMetaData places = chunk.getMeta_data();
      places.setData_page_offset(shift + places.getData_page_offset());
      if (places.isSetDictionary_page_offset()) {
        places.setDictionary_page_offset(shift + places.getDictionary_page_offset());
      }
    }
    groups.add(group.setFile_offset(position));
    position += group.getTotal_compressed_size();
  }

  @Override
  public void end(OutputStream file) throws IOException {
    List<SchemaElement> schema = new ArrayList<>();
    schema.add(new SchemaElement("schema").setNum_children(columns.size()));
    columns.forEach(column -> schema.addAll(column.schema));
    long rows = groups.stream().mapToLong(RowGroup::getNum_rows).sum();
    Buffer footer = new Buffer();
    Util.writeFileMetaData(
        new FileMetaData(1, schema, rows, groups)
            // parquet-java ignores the statistics of text unless it can parse this.
            .setCreated_by("dovetail version 0.1.0")
            .setColumn_orders(
                Collections.nCopies(leaves, ColumnOrder.TYPE_ORDER(new TypeDefinedOrder()))),
        footer);
    int length = footer.size();
    footer.room(Integer.BYTES + MAGIC.length).putInt(length).put(MAGIC);
    footer.writeTo(file);
  }
}
