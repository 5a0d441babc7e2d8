package dev.dovetail.jdbc.session;

/** The statement was cancelled, or ran out of time. */
public final class StoppedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final boolean timedOut;

  StoppedException(String message, boolean timedOut) {
    super(message);
    this.timedOut = timedOut;
  }

  public boolean timedOut() {
    return timedOut;
  }
}
