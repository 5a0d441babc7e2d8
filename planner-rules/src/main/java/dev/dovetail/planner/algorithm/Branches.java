package dev.dovetail.planner.algorithm;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Expressions;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.Util;

/**
 * Reads a condition as an OR of ANDs, so that every match passes all terms of some branch. Besides
 * an OR, that takes apart a CASE or a COALESCE that reads both sides. From {@code p.x =
 * COALESCE(b.x, p.x)} come {@code b.x IS NOT NULL AND p.x = b.x} and {@code b.x IS NULL AND p.x =
 * p.x}.
 */
final class Branches {
  /** An AND is multiplied out only into this many. */
  private static final int MAX_PRODUCT = 8;

  /** A value, and terms that hold wherever it is the one chosen. */
  private record Choice(List<RexNode> guards, RexNode value) {}

  private final Sides sides;

  private Branches(Sides sides) {
    this.sides = sides;
  }

  /** The terms of each branch. A condition that cannot be taken apart is the only one. */
  static List<List<RexNode>> of(RexNode condition, Sides sides) {
    return new Branches(sides).ofAll(Sides.conjuncts(condition));
  }

  private List<List<RexNode>> ofAll(List<RexNode> terms) {
    if (Each.any(terms, this::isKey)) {
      return List.of(terms);
    }
    List<List<RexNode>> product = List.of(List.of());
    for (RexNode term : terms) {
      List<List<RexNode>> own = ofTerm(term);
      List<List<RexNode>> factor =
          terms.size() > 1 && own.size() * product.size() > MAX_PRODUCT
              ? List.of(List.of(term))
              : own;
      List<List<RexNode>> longer = new ArrayList<>();
      for (List<RexNode> start : product) {
        for (List<RexNode> end : factor) {
          longer.add(concat(start, end));
        }
      }
      product = longer;
    }
    return product;
  }

  private boolean isKey(RexNode term) {
    return term.isA(SqlKind.EQUALS)
        && (sides.areProbeAndBuild(Expressions.operand(term, 0), Expressions.operand(term, 1))
            || sides.areProbeAndBuild(Expressions.operand(term, 1), Expressions.operand(term, 0)));
  }

  private List<List<RexNode>> ofTerm(RexNode term) {
    List<List<RexNode>> branches = new ArrayList<>();
    if (!sides.readsBoth(term)) {
      return List.of(List.of(term));
    } else if (term.isA(SqlKind.OR)) {
      Expressions.disjuncts(term).forEach(each -> branches.addAll(ofAll(Sides.conjuncts(each))));
      return branches;
    }
    for (Choice choice : term.isA(SqlKind.BINARY_COMPARISON) ? compared(term) : choices(term)) {
      branches.addAll(ofAll(concat(choice.guards, Sides.conjuncts(choice.value))));
    }
    return branches.isEmpty() ? List.of(List.of(term)) : branches;
  }

  /** A comparison for each value that an operand may take, if only one operand reads both sides. */
  private List<Choice> compared(RexNode comparison) {
    List<RexNode> operands = ((RexCall) comparison).getOperands();
    int index = sides.readsBoth(operands.get(0)) ? 0 : 1;
    List<Choice> compared = new ArrayList<>();
    for (Choice choice : choices(operands.get(index))) {
      List<RexNode> own = new ArrayList<>(operands);
      own.set(index, choice.value);
      compared.add(new Choice(choice.guards, test(((RexCall) comparison).getOperator(), own)));
    }
    return sides.readsBoth(operands.get(1 - index)) ? List.of() : compared;
  }

  private List<Choice> choices(RexNode value) {
    List<Choice> choices = new ArrayList<>();
    if (!(value instanceof RexCall call) || !sides.readsBoth(value)) {
      return choices;
    } else if (call.isA(SqlKind.CAST)) {
      for (Choice choice : choices(call.operands.get(0))) {
        choices.add(new Choice(choice.guards, withOperand(call, choice.value)));
      }
    } else if (call.isA(SqlKind.CASE) || call.isA(SqlKind.COALESCE)) {
      int step = call.isA(SqlKind.CASE) ? 2 : 1;
      List<RexNode> passedOver = new ArrayList<>();
      for (int i = 0; i + step < call.operands.size(); i += step) {
        RexNode when =
            step == 2
                ? call.operands.get(i)
                : test(SqlStdOperatorTable.IS_NOT_NULL, List.of(call.operands.get(i)));
        choices.add(
            new Choice(
                concat(passedOver, Sides.conjuncts(when)),
                as(call, call.operands.get(i + step - 1))));
        if (!sides.readsBoth(when)) {
          passedOver.add(test(SqlStdOperatorTable.IS_NOT_TRUE, List.of(when)));
        }
      }
      choices.add(new Choice(passedOver, as(call, call.operands.get(call.operands.size() - 1))));
    }
    return choices;
  }

  /** The same cast, with its FORMAT if it has one, of another value. */
  private RexNode withOperand(RexCall cast, RexNode value) {
    return cast.clone(
        sides.rex().getTypeFactory().createTypeWithNullability(cast.getType(), true),
        concat(List.of(value), Util.skip(cast.operands)));
  }

  /** A part's value in the type of the whole. */
  private RexNode as(RexNode whole, RexNode part) {
    return SqlTypeUtil.equalSansNullability(
            sides.rex().getTypeFactory(), whole.getType(), part.getType())
        ? part
        : Expressions.cast(sides.rex(), part, whole.getType());
  }

  private RexNode test(SqlOperator operator, List<RexNode> operands) {
    return Expressions.predicate(sides.rex(), operator, operands);
  }

  private static List<RexNode> concat(List<RexNode> start, List<RexNode> end) {
    List<RexNode> both = new ArrayList<>(start);
    both.addAll(end);
    return both;
  }
}
