package dev.dovetail.exec.operator;

import dev.dovetail.collect.Each;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.expr.Projection;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Operator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts out each row once for each projection: once as a rule, and several times for ROLLUP. */
public record Project(
    int node, Operator input, List<Projection> projections, List<ColumnType> types)
    implements Operator {
  @Override
  public Flow start(Context context) {
    return context
        .start(input)
        .map(
            lane -> new ProjectLane(context, lane, projections),
            () -> Each.all(projections, Projection::isDeterministic));
  }

  /** Applies the projections in turn to each batch. */
  private static final class ProjectLane extends Lane {
    private final List<Projection.Projector> projectors;
    private Batch batch = EMPTY;
    private int next;
    private int from;

    ProjectLane(Context context, Lane input, List<Projection> projections) {
      super(context, input);
      projectors = Each.map(projections, each -> each.projector(context.data()));
    }

    @Override
    protected @Nullable Batch produce() {
      if (next == 0 && from == 0) {
        Batch pulled = pull();
        if (pulled == null || pulled.size() == 0) {
          return pulled;
        }
        batch = pulled;
      }
      Batch projected = projectors.get(next).applyFrom(batch, from);
      from += projected.size();
      if (from == batch.size()) {
        from = 0;
        next = (next + 1) % projectors.size();
      }
      return projected;
    }
  }
}
