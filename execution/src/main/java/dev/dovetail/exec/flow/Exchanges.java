package dev.dovetail.exec.flow;

/**
 * The only way in which rows pass between fragments. A back end implements this; operators do not
 * know where other executors are.
 */
public interface Exchanges {
  /** The rows that {@code exchange} brings to the executors of this process. */
  Flow receive(Exchange exchange, Context context);
}
