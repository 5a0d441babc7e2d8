package dev.dovetail.exec.operator;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchCodec;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Pipeline;
import dev.dovetail.exec.spill.Placed;
import java.nio.ByteBuffer;
import java.util.List;

/** Constant rows on the first executor, held as bytes. */
public record Values(int node, List<ColumnType> types, int rows, byte[] encoded)
    implements Operator {
  /** Describes the rows of a batch. */
  public static Values of(int node, List<ColumnType> types, Batch batch) {
    ByteBuffer buffer = BatchCodec.encode(batch);
    byte[] encoded = new byte[buffer.remaining()];
    buffer.get(encoded);
    return new Values(node, types, batch.size(), encoded);
  }

  @Override
  public Flow start(Context context) {
    return Flow.of(
        () ->
            Pipeline.of(
                context,
                Math.min(rows, 1),
                morsel -> new Placed(BatchCodec.decode(ByteBuffer.wrap(encoded)), 0)));
  }
}
