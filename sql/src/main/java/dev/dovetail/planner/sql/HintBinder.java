package dev.dovetail.planner.sql;

import dev.dovetail.planner.hint.Hints;
import dev.dovetail.planner.hint.JoinHint;
import dev.dovetail.planner.hint.JoinHint.Kind;
import dev.dovetail.planner.hint.JoinHint.Side;
import dev.dovetail.planner.logical.AliasedScan;
import dev.dovetail.planner.logical.Nodes;
import dev.dovetail.planner.options.Spelling;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.hint.HintStrategyTable;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.jspecify.annotations.Nullable;

/** Finds the join that each hint of a statement is for, and warns of those that have none. */
final class HintBinder {
  private static final List<String> NAMES =
      List.of(
          Kind.BROADCAST.name(),
          Kind.SHUFFLE.name(),
          Hints.STRAIGHT_JOIN.hintName,
          OrderHints.LEADING,
          OrderHints.ROWS);

  /** {@code BROADCAST(a, b)} is two of these. */
  private record AliasHint(SqlHint hint, String alias) {}

  /** The hints of one SELECT that its joins have yet to take. */
  private static final class Block {
    final List<AliasHint> byAlias = new ArrayList<>();
    final List<SqlHint> onOrder = new ArrayList<>();
    final Map<String, RelNode> inputs = new LinkedHashMap<>();
    final Set<TableScan> tables = new HashSet<>();
    @Nullable SqlHint straight;
    boolean hasJoin;
  }

  private final HintStrategyTable hostHints;
  private final SqlNameMatcher matcher;
  private final Set<String> warnings = new LinkedHashSet<>();
  private final Deque<Block> blocks = new ArrayDeque<>(List.of(new Block()));
  private final Map<SqlNode, List<SqlHint>> subqueryHints = new HashMap<>();
  private int nextId;

  HintBinder(HintStrategyTable hostHints, SqlNameMatcher matcher) {
    this.hostHints = hostHints;
    this.matcher = matcher;
  }

  List<String> warnings() {
    return List.copyOf(warnings);
  }

  void warn(List<String> messages) {
    warnings.addAll(messages);
  }

  /**
   * Converts a SELECT with its hints in force, and returns those for its root. Calcite sees only
   * the host's own.
   */
  List<RelHint> inBlock(SqlSelect select, Runnable conversion) {
    SqlNodeList written = select.getHints();
    Block block = new Block();
    if (select.hasHints()) {
      select.setHints(open(block, select));
    }
    blocks.push(block);
    try {
      conversion.run();
    } finally {
      blocks.pop();
      select.setHints(written);
    }
    if (block.straight != null && !block.hasJoin) {
      ignore(block.straight, "its own query block has no join");
    }
    for (AliasHint unused : block.byAlias) {
      ignore(unused.hint, "no join of its query block has an input named " + unused.alias);
    }
    List<RelHint> forRoot = new ArrayList<>();
    for (SqlHint hint : block.onOrder) {
      try {
        forRoot.add(new OrderHints(matcher, block.inputs, block.tables).bind(hint).toRelHint());
      } catch (OrderHints.Unusable e) {
        ignore(hint, String.valueOf(e.getMessage()));
      }
    }
    return forRoot;
  }

  /** Notes an item of the current query block's FROM clause. The validator gave each an alias. */
  void addInput(SqlNode item, RelNode converted) {
    for (Block block : blocks) {
      if (!block.onOrder.isEmpty() && item.getKind() == SqlKind.AS) {
        block.tables.addAll(AliasedScan.below(converted));
        if (block == blocks.getFirst()) {
          block.inputs.put(aliasOf(item), converted);
        }
      }
    }
  }

  private SqlNodeList open(Block block, SqlSelect select) {
    SqlNodeList written = Objects.requireNonNull(select.getHints());
    SqlNodeList forHost = new SqlNodeList(written.getParserPosition());
    for (SqlNode node : written) {
      SqlHint hint = (SqlHint) node;
      List<SqlHint> forSubquery = subqueryHints.get(select);
      if (!HintText.isKnown(hint)) {
        if (isHostHint(hint)) {
          forHost.add(hint);
        }
      } else if (HintText.isStraightJoin(hint.getName())) {
        block.straight = hint;
        block.hasJoin = select.getFrom() instanceof SqlJoin;
      } else if (OrderHints.isNamed(hint.getName())) {
        block.onOrder.add(hint);
      } else if (!hint.getOptionList().isEmpty()) {
        hint.getOptionList().forEach(alias -> block.byAlias.add(new AliasHint(hint, alias)));
      } else if (forSubquery != null) {
        forSubquery.add(hint);
      } else {
        ignore(hint, "outside a subquery it must name a table, as in " + hint.getName() + "(t)");
      }
    }
    return forHost;
  }

  /** Whether the host registered a hint; warns if not. */
  boolean isHostHint(SqlHint hint) {
    boolean registered = hostHints.validateHint(RelHint.builder(hint.getName()).build());
    if (!registered) {
      ignore(hint, "it is unknown. The nearest is " + Spelling.nearest(hint.getName(), NAMES));
    }
    return registered;
  }

  /** Converts a subquery, and puts the hints without arguments after its SELECT on its root. */
  RelNode inSubquery(SqlNode query, Supplier<RelNode> conversion) {
    SqlNode first = query;
    while (first instanceof SqlWith || first.isA(SqlKind.SET_QUERY)) {
      first = first instanceof SqlWith with ? with.body : ((SqlCall) first).operand(0);
    }
    List<SqlHint> hints = new ArrayList<>();
    subqueryHints.put(first, hints);
    RelNode root = conversion.get();
    subqueryHints.remove(first);
    return hints.isEmpty()
        ? root
        : ((Hintable) root).attachHints(List.of(merge(hints, Side.SUBQUERY, " on a subquery")));
  }

  /**
   * A subquery becomes a join of the current query block. Under STRAIGHT_JOIN it gets one more
   * projection to say so, since on its own root the hint could be meant for a join inside it.
   */
  RexSubQuery asJoinOfBlock(RexSubQuery subquery) {
    Block block = blocks.getFirst();
    block.hasJoin = true;
    RelNode rel = subquery.rel;
    return block.straight == null
        ? subquery
        : subquery.clone(
            LogicalProject.create(
                rel, List.of(Hints.STRAIGHT_JOIN), Nodes.columns(rel), rel.getRowType(), Set.of()));
  }

  /** The hints for a join of the current query block. */
  List<RelHint> of(SqlJoin join) {
    Block block = blocks.getFirst();
    List<RelHint> hints = new ArrayList<>();
    boolean mirrored = HintedPosition.isMirrored(join);
    if (block.straight != null) {
      hints.add(mirrored ? Hints.STRAIGHT_JOIN_MIRRORED : Hints.STRAIGHT_JOIN);
    }
    List<SqlHint> afterJoin = new ArrayList<>();
    for (SqlHint hint : HintedPosition.hintsOf(join)) {
      if (HintText.followsSelect(hint)) {
        warnings.add(HintText.misplaced(hint));
      } else if (!HintText.isKnown(hint)) {
        if (isHostHint(hint)) {
          ignore(hint, "it belongs directly after SELECT");
        }
      } else if (hint.getOptionList().isEmpty()) {
        afterJoin.add(hint);
      } else {
        ignore(hint, "after JOIN a hint takes no arguments");
      }
    }
    addForInput(join.getLeft(), Side.LEFT, mirrored ? afterJoin : new ArrayList<>(), hints);
    addForInput(join.getRight(), Side.RIGHT, mirrored ? new ArrayList<>() : afterJoin, hints);
    return hints;
  }

  private void addForInput(SqlNode input, Side side, List<SqlHint> found, List<RelHint> hints) {
    if (found.isEmpty() && blocks.getFirst().byAlias.isEmpty()) {
      return;
    }
    String alias = aliasOf(input);
    Predicate<AliasHint> namesInput = hint -> matcher.matches(hint.alias, alias);
    List<AliasHint> pending = blocks.getFirst().byAlias;
    pending.stream().filter(namesInput).forEach(hint -> found.add(hint.hint));
    pending.removeIf(namesInput);
    if (!found.isEmpty()) {
      hints.add(merge(found, side, alias.isEmpty() ? "" : "(" + alias + ")"));
    }
  }

  private static String aliasOf(SqlNode input) {
    if (input.getKind() == SqlKind.TABLESAMPLE || input.getKind() == SqlKind.TABLE_REF) {
      return aliasOf(((SqlCall) input).operand(0));
    }
    String alias = SqlValidatorUtil.alias(input);
    return alias == null || alias.startsWith("EXPR$") ? "" : alias;
  }

  /** The one hint that all those for an input amount to. */
  private RelHint merge(List<SqlHint> hints, Side side, String target) {
    SqlHint first = hints.get(0);
    for (SqlHint other : hints) {
      if (!other.getName().equalsIgnoreCase(first.getName())) {
        throw new SqlTextException(
            "The hints %s and %s conflict: they are for the same input"
                .formatted(first.getName(), other.getName()),
            other.getParserPosition());
      }
    }
    Kind kind = Kind.named(first.getName()).orElseThrow();
    return new JoinHint(nextId++, kind, side, kind + target).toRelHint();
  }

  void ignoreAll(List<SqlHint> hints, String reason) {
    hints.forEach(hint -> ignore(hint, reason));
  }

  private void ignore(SqlHint hint, String reason) {
    warnings.add("The hint %s is ignored: %s.".formatted(HintText.describe(hint), reason));
  }
}
