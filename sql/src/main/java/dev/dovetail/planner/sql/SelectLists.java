package dev.dovetail.planner.sql;

import dev.dovetail.collect.Each;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.AggregatingSelectScope;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Litmus;
import org.jspecify.annotations.Nullable;

/**
 * What is known of a statement's select lists. Calcite expands a list again for each sort key and
 * to convert it, and searches it for an aggregate once for each item.
 */
final class SelectLists {
  private final ShortcutValidator validator;
  private final PlainExpressions plain;

  /** For each list that is plain or is being expanded, whether its query aggregates. */
  private final IdentityHashMap<SqlSelect, Boolean> aggregating = new IdentityHashMap<>();

  /** The items of each list that expanding again would not change. */
  private final IdentityHashMap<SqlSelect, List<SqlNode>> settled = new IdentityHashMap<>();

  SelectLists(ShortcutValidator validator, PlainExpressions plain) {
    this.validator = validator;
    this.plain = plain;
  }

  /** Null if Calcite must look. */
  @Nullable Boolean aggregates(SqlSelect select) {
    return aggregating.get(select);
  }

  /** Runs an expansion of a list, during which it is known whether the query aggregates. */
  <T> T whileExpanding(SqlSelect select, Supplier<T> expansion) {
    Boolean before = aggregating.put(select, validator.isAggregate(select));
    try {
      return expansion.get();
    } finally {
      if (before == null) {
        aggregating.remove(select);
      }
    }
  }

  /** The type of each aggregate depends on whether the query aggregates. */
  void findPlain(SqlSelect select) {
    aggregating.put(select, validator.getSelectScope(select) instanceof AggregatingSelectScope);
    plain.find(select);
    aggregating.remove(select);
  }

  void settle(SqlSelect select) {
    SqlNodeList items = select.getSelectList();
    if (validator.config().identifierExpansion() && Each.all(items, this::hasType)) {
      settled.put(select, new ArrayList<>(items));
    }
  }

  private boolean hasType(SqlNode item) {
    return plain.contains(item)
        || validator.getValidatedNodeTypeIfKnown(SqlUtil.stripAs(item)) != null;
  }

  /** Whether a list is as validation left it. A set operator or an INSERT may cast its items. */
  boolean isSettled(SqlNodeList items, SqlSelect select) {
    return items.getList().equals(settled.get(select));
  }

  /**
   * Gives a query its validated select list, and returns the row type; null unless the list is
   * plain and properly grouped. GROUP BY must have been validated.
   */
  @Nullable RelDataType validateIfPlain(SqlSelect select, BoundTables tables) {
    SqlNodeList written = select.getSelectList();
    List<SqlNode> items = new ArrayList<>(written);
    if (items.size() == 1 && items.get(0) instanceof SqlIdentifier star && isStar(star)) {
      items = Objects.requireNonNullElse(tables.all(star.getParserPosition()), items);
      plain.find(new SqlNodeList(items, SqlParserPos.ZERO), validator.getSelectScope(select));
    }
    boolean aggregates = validator.getSelectScope(select) instanceof AggregatingSelectScope;
    List<SqlNode> keys = Objects.requireNonNullElse(select.getGroup(), SqlNodeList.EMPTY);
    List<String> names = new ArrayList<>();
    List<RelDataType> types = new ArrayList<>();
    Set<String> distinctNames = new HashSet<>();
    for (SqlNode item : items) {
      validator.cancelCheck.run();
      RelDataType type = plain.typeOf(item);
      if (type == null || (aggregates && !isGrouped(SqlUtil.stripAs(item), keys))) {
        return null;
      }
      String name = SqlValidatorUtil.alias(item, distinctNames.size());
      distinctNames.add(name);
      names.add(name);
      types.add(type);
    }
    select.setSelectList(new SqlNodeList(items, written.getParserPosition()));
    Objects.requireNonNull(validator.getRawSelectScope(select)).setExpandedSelectList(items);
    aggregating.put(select, aggregates);
    settle(select);
    return validator.getTypeFactory().createStructType(types, names);
  }

  /** Whether a validated list has plain items with distinct names, and all sort keys among them. */
  boolean isProjection(SqlSelect select) {
    Set<String> names = validator.getCatalogReader().nameMatcher().createSet();
    return isSettled(select.getSelectList(), select)
        && plain.containsItems(select)
        && Each.all(
            select.getSelectList(), item -> names.add(SqlValidatorUtil.alias(item, names.size())))
        && Each.all(ShortcutValidator.sortKeys(select), key -> plainItem(select, key) != null);
  }

  private static boolean isStar(SqlIdentifier name) {
    return name.isStar() && name.names.size() == 1;
  }

  private static boolean isGrouped(SqlNode node, List<SqlNode> keys) {
    return (node instanceof SqlCall call && call.getOperator().isAggregator())
        || SqlUtil.indexOfDeep(keys, node, Litmus.IGNORE) >= 0
        || (!(node instanceof BoundColumn)
            && Each.all(SqlTrees.children(node), child -> isGrouped(child, keys)));
  }

  /**
   * The plain item of a validated list that a sort key names, or is the same column as; or null.
   */
  @Nullable SqlNode plainItem(SqlSelect select, SqlNode key) {
    SqlNodeList items = select.getSelectList();
    validator.cancelCheck.run();
    SqlNode item = null;
    if (key instanceof BoundColumn) {
      item =
          Each.any(items, other -> key.equalsDeep(SqlUtil.stripAs(other), Litmus.IGNORE))
              ? key
              : null;
    } else if (key instanceof SqlIdentifier name && validator.makeNullaryCall(name) == null) {
      int index = indexOf(name, items);
      item = index < 0 ? null : SqlUtil.stripAs(items.get(index));
    }
    return item != null && plain.contains(item) && isSettled(items, select) ? item : null;
  }

  /** Where the one item of a name is; -1 if there is none, or several. */
  int indexOf(SqlIdentifier name, SqlNodeList items) {
    SqlNameMatcher matcher = validator.getCatalogReader().nameMatcher();
    validator.cancelCheck.run();
    int found = -1;
    // Calcite's own names for items are left to it.
    for (int i = 0; name.isSimple() && !name.getSimple().contains("$") && i < items.size(); i++) {
      String alias = SqlValidatorUtil.alias(items.get(i));
      if (alias != null && matcher.matches(alias, name.getSimple())) {
        if (found >= 0) {
          return -1;
        }
        found = i;
      }
    }
    return found;
  }
}
