package dev.dovetail.planner.sql;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.util.Static;
import org.jspecify.annotations.Nullable;

/**
 * Writes each window of a WINDOW clause out where it is used. Calcite finds a window's name only in
 * the case in which it was declared, looks for neither aggregates nor subqueries in the clause, and
 * drops the frame of {@code OVER (w ROWS 1 PRECEDING)}.
 */
final class NamedWindows {
  private static final int EXCLUSION_OPERAND = 8;

  private final SqlValidator validator;
  private final SqlNameMatcher matcher;
  private final List<SqlWindow> declared = new ArrayList<>();
  private final Set<SqlWindow> used = Sets.newIdentityHashSet();

  private NamedWindows(SqlValidator validator) {
    this.validator = validator;
    matcher = validator.getCatalogReader().nameMatcher();
  }

  /** Does so for every query block of a statement. A name that is unknown is left for Calcite. */
  static void inline(SqlNode node, SqlValidator validator) {
    SqlNode query = node instanceof SqlOrderBy sorted ? sorted.query : node;
    SqlNode block = query instanceof SqlWith with ? with.body : query;
    if (!(block instanceof SqlSelect select) || select.getWindowList().isEmpty()) {
      for (SqlNode child : SqlTrees.children(node)) {
        inline(child, validator);
      }
      return;
    }
    SqlNodeList clause = new SqlNodeList(select.getWindowList(), select.getParserPosition());
    select.getWindowList().clear();
    inline(clause, validator);
    inline(node, validator);
    NamedWindows windows = new NamedWindows(validator);
    clause.forEach(window -> windows.declare((SqlWindow) window));
    windows.replaceNames(node);
    // Those that nothing uses are still to be validated.
    windows.declared.stream()
        .filter(window -> !windows.used.contains(window))
        .map(window -> windows.resolve(window, 0))
        .toList()
        .forEach(select.getWindowList()::add);
  }

  private void declare(SqlWindow window) {
    SqlIdentifier name = Objects.requireNonNull(window.getDeclName());
    if (find(name) != null) {
      throw validator.newValidationError(name, Static.RESOURCE.duplicateWindowName());
    }
    declared.add(window);
  }

  private @Nullable SqlWindow find(@Nullable SqlIdentifier name) {
    for (SqlWindow window : declared) {
      if (name != null && matcher.matches(String.valueOf(window.getDeclName()), name.toString())) {
        return window;
      }
    }
    return null;
  }

  private void replaceNames(SqlNode node) {
    SqlTrees.children(node).forEach(this::replaceNames);
    if (node instanceof SqlCall over && over.getKind() == SqlKind.OVER) {
      SqlWindow written =
          over.operand(1) instanceof SqlIdentifier name ? find(name) : over.operand(1);
      if (written != null) {
        used.add(written);
        SqlWindow resolved = resolve(written, 0);
        SqlWindow own =
            resolved == over.operand(1) ? resolved : (SqlWindow) SqlTrees.copy(resolved);
        own.setOperand(0, null);
        over.setOperand(1, own);
      }
    }
  }

  private SqlWindow resolve(SqlWindow window, int depth) {
    SqlWindow base = find(window.getRefName());
    if (base == null) {
      return window;
    }
    if (depth > declared.size()) {
      throw new SqlTextException("A window refers to itself", window.getParserPosition());
    }
    used.add(base);
    SqlWindow resolvedBase = resolve(base, depth + 1);
    if (resolvedBase.getRefName() != null) {
      SqlIdentifier unknown = resolvedBase.getRefName();
      throw validator.newValidationError(
          unknown, Static.RESOURCE.windowNotFound(unknown.toString()));
    }
    SqlWindow resolved = window.overlay(resolvedBase, validator);
    resolved.setLowerBound(window.getLowerBound());
    resolved.setUpperBound(window.getUpperBound());
    resolved.setOperand(EXCLUSION_OPERAND, window.getExclude());
    return resolved;
  }
}
