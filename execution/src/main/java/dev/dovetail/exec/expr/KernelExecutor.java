package dev.dovetail.exec.expr;

import java.util.List;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexExecutor;
import org.apache.calcite.rex.RexNode;

/**
 * Folds constants with the kernels that would compute them at run time, so that both agree and no
 * class is compiled. An expression that fails, or needs generated code, is left as it is.
 */
public enum KernelExecutor implements RexExecutor {
  INSTANCE;

  @Override
  public void reduce(RexBuilder rexBuilder, List<RexNode> constants, List<RexNode> reduced) {
    Compiler compiler = new Compiler(rexBuilder, constants);
    for (RexNode constant : constants) {
      RexNode literal = null;
      if (compiler.compile(constant) instanceof Constant.Literal folded) {
        literal = Literals.of(folded.value, constant.getType(), rexBuilder);
      }
      reduced.add(literal == null ? constant : literal);
    }
  }
}
