package dev.dovetail.planner.rewrite;

import dev.dovetail.collect.Each;
import dev.dovetail.planner.logical.Effects;
import dev.dovetail.planner.logical.Expressions;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.logical.Opaque;
import dev.dovetail.planner.logical.RankLimit;
import dev.dovetail.planner.logical.Repeated;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Proves that a join finds at most one match for each row of one side.
 *
 * <p>Proof is a key that a table declares, or the plan's own structure: GROUP BY, DISTINCT, {@code
 * ROW_NUMBER() = 1}. Estimates are none, and so Calcite's metadata is not asked, since a host's
 * handlers may answer it from statistics.
 */
public final class UniqueKeys {
  private UniqueKeys() {}

  /** Whether each row of the other input matches at most one of this one, 0 or 1. */
  public static boolean matchesOnce(Join join, int input) {
    int offset = input == 0 ? 0 : Nodes.width(join.getLeft());
    RelNode side = join.getInput(input);
    ImmutableBitSet own = ImmutableBitSet.range(offset, offset + Nodes.width(side));
    return isUnique(side, equated(join.getCondition(), own).shift(-offset));
  }

  /** Whether no two rows are equal in some columns. Rows with a NULL there may be. */
  private static boolean isUnique(RelNode node, ImmutableBitSet columns) {
    if (node instanceof TableScan scan) {
      List<ImmutableBitSet> keys = scan.getTable().getKeys();
      return keys != null
          && scan.getRowType().equals(scan.getTable().getRowType())
          && keys.stream().anyMatch(columns::contains);
    } else if (node instanceof Aggregate aggregate) {
      return !Opaque.is(aggregate)
          && aggregate.getGroupSets().size() == 1
          && columns.contains(ImmutableBitSet.range(aggregate.getGroupCount()));
    } else if (node instanceof Project project) {
      return isUnique(project.getInput(), sources(project, columns));
    } else if (node instanceof Filter filter) {
      ImmutableBitSet all = ImmutableBitSet.range(Nodes.width(filter));
      return keepsFirstRows(filter, columns)
          || isUnique(filter.getInput(), columns.union(equated(filter.getCondition(), all)));
    } else if (node instanceof Join join && !Opaque.is(join)) {
      ImmutableBitSet left = ImmutableBitSet.range(Nodes.width(join.getLeft()));
      return !join.getJoinType().generatesNullsOnLeft()
          && isUnique(join.getLeft(), columns.intersect(left))
          && (!join.getJoinType().projectsRight() || matchesOnce(join, 1));
    }
    return (node instanceof Sort || node instanceof Repeated)
        && isUnique(node.getInput(0), columns);
  }

  /** Whether a filter leaves one row of each partition, and the columns tell partitions apart. */
  private static boolean keepsFirstRows(Filter filter, ImmutableBitSet columns) {
    RankLimit limit = RankLimit.of(filter);
    if (limit == null || limit.rows() > 1 || !limit.rank().isA(SqlKind.ROW_NUMBER)) {
      return false;
    }
    ImmutableBitSet known = sources((Project) filter.getInput(), columns);
    return limit.rank().getWindow().partitionKeys.stream()
        .allMatch(key -> key instanceof RexInputRef column && known.get(column.getIndex()));
  }

  /** The input columns that some columns of a projection repeat. */
  private static ImmutableBitSet sources(Project project, ImmutableBitSet columns) {
    List<Integer> sources = Each.map(columns.asList(), i -> column(project.getProjects().get(i)));
    return ImmutableBitSet.of(Each.filter(sources, i -> i >= 0));
  }

  /** Those of some columns that a condition sets equal to a value which reads none of them. */
  private static ImmutableBitSet equated(RexNode condition, ImmutableBitSet own) {
    ImmutableBitSet.Builder found = ImmutableBitSet.builder();
    for (RexNode term : Expressions.conjuncts(condition)) {
      for (int side = 0; side < 2 && term.isA(SqlKind.EQUALS); side++) {
        RexNode key = Expressions.operand(term, side);
        RexNode value = Expressions.operand(term, 1 - side);
        int column = column(key);
        if (column >= 0
            && own.get(column)
            && !own.intersects(Expressions.columns(value))
            && Expressions.isMovable(value)
            && compareExactly(key.getType(), value.getType())) {
          found.set(column);
        }
      }
    }
    return found.build();
  }

  /** The column that a value is, perhaps as a wider exact number, or else -1. */
  private static int column(RexNode value) {
    if (value.isA(SqlKind.CAST) && SqlTypeUtil.isExactNumeric(value.getType())) {
      RexNode operand = Expressions.operand(value, 0);
      return Effects.widens(operand.getType(), value.getType()) ? column(operand) : -1;
    }
    return value instanceof RexInputRef column ? column.getIndex() : -1;
  }

  /** Two keys may equal one value if they are converted or padded for it, or are 0.0 and -0.0. */
  private static boolean compareExactly(RelDataType key, RelDataType value) {
    return (SqlTypeUtil.isIntType(key) && SqlTypeUtil.isIntType(value))
        || (key.getSqlTypeName() == value.getSqlTypeName()
            && SqlTypeUtil.isAtomic(key)
            && !SqlTypeUtil.isApproximateNumeric(key)
            && key.getSqlTypeName() != SqlTypeName.ANY
            && Objects.equals(key.getCollation(), value.getCollation())
            && Expressions.heldAlike(key, value));
  }
}
