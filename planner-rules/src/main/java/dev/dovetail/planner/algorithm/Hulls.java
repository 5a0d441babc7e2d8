package dev.dovetail.planner.algorithm;

import com.google.common.collect.Lists;
import dev.dovetail.planner.logical.Expressions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Finds inequalities that hold for each of a condition's {@link Branches}.
 *
 * <p>From {@code p.x <= b.y OR p.z <= b.w} comes: the lower of x and z is at most the higher of y
 * and w. That serves "either interval starts within the other". A branch that tests one side alone,
 * as in {@code p.x < b.to OR b.to IS NULL}, leaves the inequality open for the rows that pass it.
 */
final class Hulls {
  /** Each value more doubles the expression for the highest. */
  private static final int MAX_BRANCHES = 4;

  private final Sides sides;
  private final RexBuilder rex;
  private final List<List<RexNode>> branches;

  private Hulls(RexNode or, Sides sides) {
    this.sides = sides;
    this.rex = sides.rex();
    this.branches = Branches.of(or, sides);
  }

  static List<Inequality> of(RexNode or, Sides sides) {
    Hulls hulls = new Hulls(or, sides);
    List<Inequality> found = new ArrayList<>();
    // Equalities are left to a multi-hash join.
    if (hulls.branches.size() > 1
        && hulls.branches.size() <= MAX_BRANCHES
        && !Expressions.contains(or, call -> call.isA(SqlKind.EQUALS) && sides.readsBoth(call))) {
      hulls.add(true, found);
      hulls.add(false, found);
    }
    return found;
  }

  /** Combines the first inequality of one direction of each branch, then the second, and so on. */
  private void add(boolean buildIsLower, List<Inequality> found) {
    for (int index = 0; ; index++) {
      List<Inequality> parts = new ArrayList<>();
      List<RexNode> opensProbe = new ArrayList<>();
      List<RexNode> opensBuild = new ArrayList<>();
      for (List<RexNode> branch : branches) {
        List<Inequality> own =
            branch.stream()
                .map(term -> Inequality.of(rex, term, sides.isProbe()))
                .filter(Objects::nonNull)
                .filter(each -> each.buildIsLower() == buildIsLower)
                .toList();
        List<RexNode> ofBuild = branch.stream().filter(term -> !sides.readsProbe(term)).toList();
        List<RexNode> ofProbe = branch.stream().filter(term -> !sides.readsBuild(term)).toList();
        if (index < own.size()) {
          parts.add(own.get(index));
        } else if (!ofBuild.isEmpty()) {
          opensBuild.add(Expressions.and(rex, ofBuild));
        } else if (!ofProbe.isEmpty()) {
          opensProbe.add(Expressions.and(rex, ofProbe));
        } else {
          return;
        }
      }
      RexNode widest = widest(parts);
      if (widest == null) {
        return;
      }
      List<RexNode> probe =
          Lists.transform(parts, part -> KeyTypes.alike(rex, part.probe(), widest));
      List<RexNode> build =
          Lists.transform(parts, part -> KeyTypes.alike(rex, part.build(), widest));
      found.add(
          new Inequality(
              nullIfAny(opensProbe, extreme(probe, buildIsLower)),
              nullIfAny(opensBuild, extreme(build, !buildIsLower)),
              buildIsLower,
              parts.size() == 1 && parts.get(0).isStrict(),
              !opensProbe.isEmpty(),
              !opensBuild.isEmpty()));
    }
  }

  /** A value of a type that holds those of all parts, if there is one. */
  private @Nullable RexNode widest(List<Inequality> parts) {
    RexNode widest = parts.isEmpty() ? null : parts.get(0).build();
    for (int i = 0; widest != null && parts.size() > 1 && i < parts.size(); i++) {
      RexNode next = parts.get(i).build();
      // The choice between two CHAR values would pad one.
      boolean pads = isChar(next) || isChar(parts.get(i).probe());
      widest =
          !pads && KeyTypes.canHash(widest.getType(), next.getType())
              ? KeyTypes.alike(rex, widest, next)
              : null;
    }
    return widest;
  }

  private static boolean isChar(RexNode value) {
    return value.getType().getSqlTypeName() == SqlTypeName.CHAR;
  }

  /** The highest or the lowest of those values that are not NULL. */
  private RexNode extreme(List<RexNode> values, boolean isHighest) {
    SqlOperator beats =
        isHighest ? SqlStdOperatorTable.GREATER_THAN : SqlStdOperatorTable.LESS_THAN;
    return values.stream()
        .distinct()
        .reduce(
            (best, next) -> {
              RexNode isBetter =
                  Expressions.or(
                      rex,
                      List.of(
                          Expressions.predicate(rex, SqlStdOperatorTable.IS_NULL, List.of(best)),
                          Expressions.predicate(rex, beats, List.of(next, best))));
              return rex.makeCall(SqlStdOperatorTable.CASE, isBetter, next, best);
            })
        .orElseThrow();
  }

  private RexNode nullIfAny(List<RexNode> conditions, RexNode value) {
    return conditions.isEmpty()
        ? value
        : Expressions.onlyIf(
            rex,
            Expressions.predicate(
                rex, SqlStdOperatorTable.IS_NOT_TRUE, List.of(Expressions.or(rex, conditions))),
            value);
  }
}
