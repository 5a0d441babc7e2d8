package dev.dovetail.exec.aggregate;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Partitions that are made when a thread first needs to spill. */
final class Overflow implements Supplier<@Nullable GroupPartitions> {
  private final Supplier<@Nullable GroupPartitions> factory;
  private @Nullable GroupPartitions partitions;

  Overflow(Supplier<@Nullable GroupPartitions> factory) {
    this.factory = factory;
  }

  @Override
  public synchronized @Nullable GroupPartitions get() {
    if (partitions == null) {
      partitions = factory.get();
    }
    return partitions;
  }

  /** The partitions, if anything was spilled. */
  synchronized @Nullable GroupPartitions used() {
    return partitions;
  }
}
