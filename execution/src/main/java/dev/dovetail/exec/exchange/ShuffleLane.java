package dev.dovetail.exec.exchange;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.flow.Lane;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thread's share of a hash exchange. It pools small batches, lest their pieces be tiny. */
final class ShuffleLane extends Lane {
  private static final int ROWS_PER_PARCEL = 256;
  private static final int MAX_POOLED_ROWS = 4 * Batch.TARGET_ROWS;
  private static final int MAX_POOLED_BYTES = 1 << 20;

  /** Rows wait for no more than this many batches, since their source may be endless. */
  private static final int MAX_POOLED_BATCHES = 64;

  private final List<ColumnType> types;
  private final Router router;
  private final int wantedRows;
  private final Deque<Router.Parcel> parcels = new ArrayDeque<>();
  private @Nullable BatchBuilder pool;
  private int pooledBatches;
  private int keyOwner;
  private boolean exhausted;

  ShuffleLane(Context context, Lane input, Exchange exchange) {
    super(context, input);
    int executors = context.query().executors();
    this.types = exchange.types();
    this.router = new Router(exchange, executors, context.profile());
    this.wantedRows = Math.min(MAX_POOLED_ROWS, ROWS_PER_PARCEL * executors);
  }

  @Override
  public int keyOwner() {
    return keyOwner;
  }

  @Override
  protected @Nullable Batch produce() {
    if (parcels.isEmpty() && !exhausted) {
      Batch batch = pull();
      exhausted = batch == null;
      accept(batch == null ? EMPTY : batch);
    }
    Router.Parcel parcel = parcels.poll();
    if (parcel == null) {
      return exhausted ? null : EMPTY;
    }
    moveTo(parcel.executor());
    keyOwner = parcel.keyOwner();
    context.profile().addExchanged(LocalExchanges.payloadBytes(parcel.batch()));
    return parcel.batch();
  }

  private void accept(Batch batch) {
    if (batch.size() >= wantedRows) {
      router.route(batch, parcels::add);
    } else if (batch.size() > 0) {
      if (pool == null) {
        pool = new BatchBuilder(types, batch.size());
        pooledBatches = 0;
      }
      pool.append(batch);
    }
    if (pool != null
        && (exhausted
            || ++pooledBatches >= MAX_POOLED_BATCHES
            || pool.size() >= wantedRows
            || pool.byteSize() >= MAX_POOLED_BYTES)) {
      router.route(pool.build(), parcels::add);
      pool = null;
    }
  }
}
