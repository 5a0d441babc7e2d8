package dev.dovetail.exec.spill;

import org.jspecify.annotations.Nullable;

/** Rows that do not fit in memory could not be kept on disk, or read back. */
public final class SpillException extends RuntimeException {
  private static final long serialVersionUID = 1;

  SpillException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
