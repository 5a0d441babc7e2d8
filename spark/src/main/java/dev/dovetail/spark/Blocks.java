package dev.dovetail.spark;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchCodec;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Pipeline;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.Supplier;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;

/**
 * Batches as they cross the network. Blocks may be joined end to end, and are still read one by
 * one.
 *
 * <pre>
 * block: int compressed length, int plain length, LZ4 of the {@link BatchCodec} bytes
 * </pre>
 */
final class Blocks {
  private static final int HEADER_BYTES = 2 * Integer.BYTES;
  private static final LZ4Factory LZ4 = LZ4Factory.fastestInstance();

  private Blocks() {}

  static byte[] encode(Batch batch) {
    ByteBuffer plain = BatchCodec.encode(batch);
    int plainBytes = plain.remaining();
    LZ4Compressor compressor = LZ4.fastCompressor();
    byte[] block = new byte[HEADER_BYTES + compressor.maxCompressedLength(plainBytes)];
    ByteBuffer out = ByteBuffer.wrap(block).position(HEADER_BYTES);
    compressor.compress(plain, out);
    out.putInt(0, out.position() - HEADER_BYTES).putInt(Integer.BYTES, plainBytes);
    return Arrays.copyOf(block, out.position());
  }

  /** The size of one block before compression, which is about what its batch takes in the heap. */
  static int plainBytes(byte[] block) {
    return ByteBuffer.wrap(block).getInt(Integer.BYTES);
  }

  /** The batches in some runs of blocks, each decoded when it is asked for. */
  static Iterator<Batch> decode(Iterator<byte[]> runs) {
    return new AbstractIterator<>() {
      private byte[] run = {};
      private int position;

      @Override
      protected @Nullable Batch computeNext() {
        while (position == run.length) {
          if (!runs.hasNext()) {
            return endOfData();
          }
          run = runs.next();
          position = 0;
        }
        ByteBuffer header = ByteBuffer.wrap(run, position, HEADER_BYTES);
        int compressed = header.getInt();
        byte[] plain = new byte[header.getInt()];
        LZ4.safeDecompressor().decompress(run, position + HEADER_BYTES, compressed, plain, 0);
        position += HEADER_BYTES + compressed;
        return BatchCodec.decode(ByteBuffer.wrap(plain));
      }
    };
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
