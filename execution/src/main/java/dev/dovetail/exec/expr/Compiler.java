package dev.dovetail.exec.expr;

import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;

/** Chooses the kernels for an expression. */
record Compiler(RexBuilder rexBuilder) {
  @SuppressWarnings("DoNotCallSuggester")
  Kernel compile(RexNode node) {
    throw new UnsupportedOperationException("No kernel for " + node);
  }
}
