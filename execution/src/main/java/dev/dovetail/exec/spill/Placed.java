package dev.dovetail.exec.spill;

import dev.dovetail.exec.batch.Batch;

/** Rows, and the executor that they are on. */
public record Placed(Batch batch, int executor) {}
