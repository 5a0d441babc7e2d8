package dev.dovetail.planner.sql;

import com.google.common.collect.ImmutableList;
import dev.dovetail.planner.sql.Correlations.Frame;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.logical.LogicalAsofJoin;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAsofJoin;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.validate.ListScope;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.util.Static;
import org.jspecify.annotations.Nullable;

/** Converts a join as it is written, with its hints, and with nothing pushed into its inputs. */
final class JoinConverter {
  private final SqlValidator validator;
  private final HintBinder hints;
  private final Correlations correlations;
  private final Function<SqlNode, RelNode> inputs;
  private final BiFunction<SqlValidatorScope, RelNode, SqlRexContext> contexts;

  /**
   * {@code inputs} converts an item of a FROM clause. {@code contexts} gives what converts a
   * scope's expressions over the rows of a node.
   */
  JoinConverter(
      SqlValidator validator,
      HintBinder hints,
      Correlations correlations,
      Function<SqlNode, RelNode> inputs,
      BiFunction<SqlValidatorScope, RelNode, SqlRexContext> contexts) {
    this.validator = validator;
    this.hints = hints;
    this.correlations = correlations;
    this.inputs = inputs;
    this.contexts = contexts;
  }

  /** Null for the joins that are left to Calcite. */
  static @Nullable JoinRelType typeOf(SqlJoin join) {
    return switch (join.getJoinType()) {
      case COMMA, CROSS, INNER -> JoinRelType.INNER;
      case ASOF -> JoinRelType.ASOF;
      case LEFT_ASOF -> JoinRelType.LEFT_ASOF;
      case LEFT_SEMI_JOIN -> JoinRelType.SEMI;
      case LEFT_ANTI_JOIN -> JoinRelType.ANTI;
      case LEFT -> JoinRelType.LEFT;
      case RIGHT -> JoinRelType.RIGHT;
      case FULL -> JoinRelType.FULL;
      default -> null;
    };
  }

  RelNode convert(SqlJoin join) {
    ListScope scope = (ListScope) validator.getJoinScope(join);
    RelNode left = inputs.apply(join.getLeft());
    Frame frame =
        new Frame(
            scope.getChildren().subList(0, SemiJoins.visibleTables(join.getLeft())),
            contexts.apply(scope, left)::convertExpression);
    RelNode right =
        SqlUtil.stripAs(join.getRight()) instanceof SqlIdentifier
            ? inputs.apply(join.getRight())
            : correlations.inside(frame, () -> inputs.apply(join.getRight()));
    JoinRelType type = Objects.requireNonNull(typeOf(join));
    List<RelHint> joinHints = hints.of(join);
    RexNode on = convertOn(join, join.getCondition(), left, right);
    if (join instanceof SqlAsofJoin asof) {
      if (frame.isRead()) {
        throw SqlUtil.newContextException(
            join.getParserPosition(), Static.RESOURCE.asofCannotBeCorrelated());
      }
      RexNode match = convertOn(join, asof.getMatchCondition(), left, right);
      AsofConditions.checkMatch(asof, match, left.getRowType().getFieldCount());
      return LogicalAsofJoin.create(left, right, joinHints, on, match, type, ImmutableList.of());
    }
    LogicalJoin result = LogicalJoin.create(left, right, joinHints, on, Set.of(), type);
    if (!frame.isRead()) {
      return result;
    }
    if (type.generatesNullsOnLeft()) {
      throw new SqlTextException(
          "A LATERAL input of a " + type + " join cannot refer to the join's left side",
          join.getParserPosition());
    }
    return correlations.correlate(result, frame, joinHints);
  }

  private RexNode convertOn(
      SqlJoin join, @Nullable SqlNode condition, RelNode left, RelNode right) {
    RexBuilder rex = left.getCluster().getRexBuilder();
    RexNode always = rex.makeLiteral(true);
    if (condition == null) {
      return always;
    }
    if (condition instanceof SqlNodeList || join.isNatural()) {
      throw new UnsupportedOperationException("USING and NATURAL need DovetailValidator.");
    }
    // The condition sees both rows before an outer join pads either.
    RelNode pairs = LogicalJoin.create(left, right, List.of(), always, Set.of(), JoinRelType.INNER);
    return RexUtil.removeNullabilityCast(
        rex.getTypeFactory(),
        contexts.apply(validator.getJoinScope(join), pairs).convertExpression(condition));
  }
}
