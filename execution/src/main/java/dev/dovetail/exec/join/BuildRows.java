package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Lane;
import dev.dovetail.exec.flow.Pipeline;
import dev.dovetail.exec.spill.Placed;
import dev.dovetail.planner.physical.JoinKind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** The build rows that a right or full join puts out alone, once all probe rows have been seen. */
final class BuildRows {
  private BuildRows() {}

  static Flow of(Context context, JoinSpec spec, List<JoinTable> tables) {
    if (!spec.kind().tracksBuildRows()) {
      return Flow.NONE;
    }
    List<Supplier<Placed>> morsels = new ArrayList<>();
    for (JoinTable table : tables) {
      for (JoinTable.Segment segment : table.segments) {
        morsels.add(() -> new Placed(rows(spec, table, segment), segment.executor()));
      }
    }
    return Flow.of(() -> Pipeline.of(context, morsels.size(), index -> morsels.get(index).get()));
  }

  private static Batch rows(JoinSpec spec, JoinTable table, JoinTable.Segment segment) {
    boolean wanted = spec.kind() == JoinKind.RIGHT_SEMI;
    int[] kept = new int[segment.to() - segment.from()];
    int count = 0;
    for (int row = segment.from(); row < segment.to(); row++) {
      kept[count] = row;
      count += table.matched[row] == wanted ? 1 : 0;
    }
    if (count == 0) {
      return Lane.EMPTY;
    }
    return Prober.beside(
        Prober.nulls(spec.probeTypes(), spec.probeOutputs(), count),
        table.rows.project(spec.buildOutputs()).gather(kept, count).columns(),
        count);
  }
}
