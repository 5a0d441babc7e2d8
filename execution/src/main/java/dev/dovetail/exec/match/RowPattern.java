package dev.dovetail.exec.match;

import com.google.common.collect.Collections2;
import com.google.common.collect.Lists;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * The PATTERN of MATCH_RECOGNIZE as a small program, run by backtracking. A fork tries its next
 * instruction first, so the first match found is the one that the standard prefers.
 */
final class RowPattern implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MAX_INSTRUCTIONS = 100_000;

  /**
   * Takes one row as {@code variable}, if there is one. Otherwise goes to, or forks to, a target.
   */
  private record Instruction(@Nullable String variable, int distance, boolean forks)
      implements Serializable {
    static Instruction fork(int distance) {
      return new Instruction(null, distance, true);
    }

    static Instruction jump(int distance) {
      return new Instruction(null, distance, false);
    }
  }

  /** A way not yet tried: an instruction, and the rows that had been taken. */
  private record Alternative(int instruction, int rows) {}

  private final List<Instruction> program;

  RowPattern(RexNode pattern) {
    this.program = compile(pattern);
  }

  Stream<String> variables() {
    return program.stream().map(Instruction::variable).filter(Objects::nonNull);
  }

  /**
   * Fills {@code variables} with the variable of each row of the preferred match, if there is one.
   *
   * @param takesLast whether the last of {@code variables} may be given to its row
   * @param mayEnd whether a match may end after those rows
   */
  boolean match(MatchedRows variables, BooleanSupplier takesLast, BooleanSupplier mayEnd) {
    Deque<Alternative> alternatives = new ArrayDeque<>(List.of(new Alternative(0, 0)));
    while (!alternatives.isEmpty()) {
      Alternative alternative = alternatives.pop();
      variables.truncate(alternative.rows);
      int next = alternative.instruction;
      boolean alive = true;
      while (alive && next < program.size()) {
        Instruction instruction = program.get(next);
        if (instruction.variable != null) {
          variables.add(instruction.variable);
          alive = takesLast.getAsBoolean();
        } else if (instruction.forks) {
          alternatives.push(new Alternative(next + instruction.distance, variables.size()));
        }
        next += instruction.variable != null || instruction.forks ? 1 : instruction.distance;
      }
      if (alive && mayEnd.getAsBoolean()) {
        return true;
      }
    }
    return false;
  }

  private static List<Instruction> compile(RexNode pattern) {
    if (pattern instanceof RexLiteral variable) {
      return List.of(new Instruction(variable.getValueAs(String.class), 1, false));
    }
    List<RexNode> operands = ((RexCall) pattern).getOperands();
    return switch (pattern.getKind()) {
      case PATTERN_CONCAT -> sequence(operands);
      case PATTERN_ALTER -> choice(operands.stream().map(RowPattern::compile));
      case PATTERN_PERMUTE ->
          choice(
              Collections2.orderedPermutations(Util.range(operands.size())).stream()
                  .map(order -> sequence(Util.select(operands, order))));
      case PATTERN_QUANTIFIER -> repeat(operands);
      default -> throw unsupported("an exclusion, {- ... -}");
    };
  }

  private static List<Instruction> sequence(List<RexNode> parts) {
    List<Instruction> code = new ArrayList<>();
    parts.forEach(part -> append(code, compile(part)));
    return code;
  }

  private static List<Instruction> choice(Stream<List<Instruction>> branches) {
    return branches
        .reduce(
            (first, second) -> {
              List<Instruction> code = Lists.newArrayList(Instruction.fork(first.size() + 2));
              append(code, first);
              code.add(Instruction.jump(second.size() + 1));
              append(code, second);
              return code;
            })
        .orElseThrow();
  }

  /** The operands are the body, the fewest and most times (-1 if open), and whether it is lazy. */
  private static List<Instruction> repeat(List<RexNode> operands) {
    List<Instruction> body = compile(operands.get(0));
    int fewest = Math.max(0, RexLiteral.intValue(operands.get(1)));
    int most = RexLiteral.intValue(operands.get(2));
    if (most < 0
        && new RowPattern(operands.get(0))
            .match(new MatchedRows(Map.of()), () -> false, () -> true)) {
      throw unsupported("an unbounded repetition of something that may match no row");
    }
    List<Instruction> code = new ArrayList<>();
    for (int i = 0; i < fewest; i++) {
      append(code, body);
    }
    boolean lazy = operands.get(3).isAlwaysTrue();
    int round = (lazy ? 2 : 1) + body.size();
    for (int left = most < 0 ? 1 : most - fewest; left > 0; left--) {
      int toEnd = left * round + (most < 0 ? 1 : 0);
      append(
          code,
          lazy
              ? List.of(Instruction.fork(2), Instruction.jump(toEnd - 1))
              : List.of(Instruction.fork(toEnd)));
      append(code, body);
    }
    if (most < 0) {
      code.add(Instruction.jump(-round));
    }
    return code;
  }

  private static void append(List<Instruction> code, List<Instruction> more) {
    if (code.size() + more.size() > MAX_INSTRUCTIONS) {
      throw unsupported("a pattern of more than " + MAX_INSTRUCTIONS + " steps");
    }
    code.addAll(more);
  }

  static UnsupportedOperationException unsupported(String what) {
    return new UnsupportedOperationException("MATCH_RECOGNIZE does not support " + what);
  }
}
