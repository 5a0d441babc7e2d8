package dev.dovetail.spark;

import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Operator;
import java.util.List;

/** A leaf that gives every task the same rows. */
record BroadcastRows(int node, List<ColumnType> types, List<BlockPage.Handle> pages)
    implements Operator {
  @Override
  public Flow start(Context context) {
    return Blocks.flow(context, () -> BlockPage.blocksOf(pages));
  }
}
