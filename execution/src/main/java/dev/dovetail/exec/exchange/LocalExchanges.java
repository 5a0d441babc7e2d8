package dev.dovetail.exec.exchange;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.TextVector;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.flow.Exchanges;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Operator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Exchanges between executors that all live in this process.
 *
 * <p>Any thread works for any executor. So a lane runs the sending fragment itself, cuts what that
 * gives by receiver, and carries each piece on into the receiving fragment. Nothing is queued: an
 * exchange streams, holds a few batches, and cannot wait for a receiver that has no thread.
 */
public record LocalExchanges(List<Operator> fragments) implements Exchanges {
  @Override
  public Flow receive(Exchange exchange, Context context) {
    Flow sent = context.start(fragments.get(exchange.fragment()));
    int executors = context.query().executors();
    if (executors == 1) {
      return sent.map(lane -> Lane.mapping(context, lane, batch -> batch), () -> true);
    }
    return switch (exchange.kind()) {
      case HASH -> sent.map(lane -> new ShuffleLane(context, lane, exchange));
      // The executors of one process share a single copy of a broadcast.
      case BROADCAST -> sent.map(lane -> gather(context, lane, executors));
      case UNPARTITIONED -> sent.map(lane -> gather(context, lane, 1), () -> true);
    };
  }

  /** The bytes that the selected rows would take on a network. */
  static long payloadBytes(Batch batch) {
    long bytes = 0;
    for (Vector column : batch.columns()) {
      if (column instanceof TextVector text) {
        for (int i = 0; i < batch.size(); i++) {
          bytes += Integer.BYTES + text.entries().byteLength(text.entry(batch.position(i)));
        }
      } else {
        bytes += (long) Long.BYTES * batch.size();
      }
    }
    return bytes;
  }

  private static Lane gather(Context context, Lane input, int receivers) {
    return new Lane(context, input) {
      @Override
      protected @Nullable Batch produce() {
        Batch batch = pull();
        if (batch != null) {
          context.profile().addExchanged(payloadBytes(batch) * receivers);
        }
        moveTo(0);
        return batch;
      }
    };
  }
}
