package dev.dovetail.exec.join;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Outlined;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Lane;
import org.jspecify.annotations.Nullable;

/** A lane that gives what its {@link Prober} makes of one probe batch after another. */
abstract class ProbeLane extends Lane {
  final Prober prober;

  ProbeLane(Context context, JoinSpec spec) {
    super(context);
    this.prober = new Prober(context, spec);
  }

  ProbeLane(Context context, JoinSpec spec, Lane input) {
    super(context, input);
    input.widenTo(spec.outputWidth());
    this.prober = new Prober(context, spec);
  }

  /** Takes a probe batch and perhaps starts the prober on it. Returns false at the end. */
  abstract boolean advance();

  @Override
  protected final @Nullable Batch produce() {
    Batch output = prober.next();
    if (output == null) {
      if (!Outlined.call(this::advance)) {
        return null;
      }
      output = prober.next();
    }
    return output == null ? EMPTY : output;
  }
}
