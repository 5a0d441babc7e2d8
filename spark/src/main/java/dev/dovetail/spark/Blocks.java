package dev.dovetail.spark;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchCodec;
import dev.dovetail.exec.batch.LongVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Pipeline;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;

/**
 * Batches as they cross the network. Blocks may be joined end to end, and are still read one by
 * one.
 *
 * <pre>
 * block:  int plain bytes, int rows, int columns, column..., [rest]
 * column: byte 1 and {@link PackedLongs} | byte 0, for one of the rest
 * rest:   int length, int compressed length, LZ4 of the {@link BatchCodec} bytes
 * </pre>
 */
final class Blocks {
  private static final int HEADER_BYTES = 3 * Integer.BYTES;
  private static final LZ4Factory LZ4 = LZ4Factory.fastestInstance();

  private Blocks() {}

  static byte[] encode(Batch selected) {
    Batch batch = selected.dense();
    int rows = batch.size();
    @Nullable PackedLongs[] packed = new PackedLongs[batch.columnCount()];
    List<Vector> others = new ArrayList<>();
    int size = HEADER_BYTES + packed.length;
    for (int i = 0; i < packed.length; i++) {
      PackedLongs column =
          batch.column(i) instanceof LongVector longs ? PackedLongs.of(longs, rows) : null;
      packed[i] = column;
      if (column == null) {
        others.add(batch.column(i));
      } else {
        size += column.byteSize();
      }
    }
    ByteBuffer rest =
        others.isEmpty()
            ? ByteBuffer.allocate(0)
            : BatchCodec.encode(new Batch(others.toArray(Vector[]::new), rows));
    LZ4Compressor compressor = LZ4.fastCompressor();
    int length = rest.remaining();
    ByteBuffer out =
        ByteBuffer.allocate(size + 2 * Integer.BYTES + compressor.maxCompressedLength(length));
    out.putInt(HEADER_BYTES + Long.BYTES * rows * (packed.length - others.size()) + length)
        .putInt(rows)
        .putInt(packed.length);
    for (PackedLongs column : packed) {
      out.put((byte) (column == null ? 0 : 1));
      if (column != null) {
        column.write(out);
      }
    }
    if (!others.isEmpty()) {
      int start = out.putInt(length).putInt(0).position();
      compressor.compress(rest, out);
      out.putInt(start - Integer.BYTES, out.position() - start);
    }
    return Arrays.copyOf(out.array(), out.position());
  }

  /** About what the batch of one block takes in the heap. */
  static int plainBytes(byte[] block) {
    return ByteBuffer.wrap(block).getInt(0);
  }

  /** The batches in some runs of blocks, each decoded when it is asked for. */
  static Iterator<Batch> decode(Iterator<byte[]> runs) {
    return new AbstractIterator<>() {
      private ByteBuffer run = ByteBuffer.allocate(0);

      @Override
      protected @Nullable Batch computeNext() {
        while (!run.hasRemaining()) {
          if (!runs.hasNext()) {
            return endOfData();
          }
          run = ByteBuffer.wrap(runs.next());
        }
        return read(run);
      }
    };
  }

  private static Batch read(ByteBuffer in) {
    int rows = in.position(in.position() + Integer.BYTES).getInt();
    Vector[] columns = new Vector[in.getInt()];
    List<Integer> others = new ArrayList<>();
    for (int i = 0; i < columns.length; i++) {
      if (in.get() == 0) {
        others.add(i);
      } else {
        columns[i] = PackedLongs.read(in, rows);
      }
    }
    if (!others.isEmpty()) {
      byte[] plain = new byte[in.getInt()];
      int compressed = in.getInt();
      LZ4.safeDecompressor()
          .decompress(in.array(), in.arrayOffset() + in.position(), compressed, plain, 0);
      in.position(in.position() + compressed);
      Batch rest = BatchCodec.decode(ByteBuffer.wrap(plain));
      for (int i = 0; i < others.size(); i++) {
        columns[others.get(i)] = rest.column(i);
      }
    }
    return new Batch(columns, rows);
  }

  /** What an exchange receives: one lane of the batches, in order. */
  static Flow flow(Context context, Supplier<Iterator<byte[]>> runs) {
    return Flow.of(
        () -> {
          Iterator<Batch> batches = decode(runs.get());
          return new Pipeline(
              1,
              () ->
                  new Lane(context) {
                    @Override
                    protected @Nullable Batch produce() {
                      return Iterators.getNext(batches, null);
                    }
                  });
        });
  }
}
