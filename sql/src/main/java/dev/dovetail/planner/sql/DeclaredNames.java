package dev.dovetail.planner.sql;

import dev.dovetail.collect.Each;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLambda;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.SqlMerge;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.type.SqlOperandMetadata;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlValidator;
import org.jspecify.annotations.Nullable;

/**
 * Respells a reference to a WITH item, a pattern variable or a parameter as it was declared.
 * Calcite compares these names exactly even where all others match in any case, so that {@code WITH
 * T AS (...) SELECT * FROM t} would read a table.
 */
final class DeclaredNames {
  /** In FROM, the first operand of each of these is a table. */
  private static final Set<SqlKind> AROUND_TABLE =
      Set.of(
          SqlKind.AS,
          SqlKind.EXTEND,
          SqlKind.LATERAL,
          SqlKind.MATCH_RECOGNIZE,
          SqlKind.PIVOT,
          SqlKind.SNAPSHOT,
          SqlKind.TABLESAMPLE,
          SqlKind.TABLE_REF,
          SqlKind.UNPIVOT);

  private final SqlValidator validator;
  private final SqlNameMatcher matcher;

  /** The WITH items in sight, the nearest first. */
  private final Deque<String> withItems = new ArrayDeque<>();

  DeclaredNames(SqlValidator validator) {
    this.validator = validator;
    matcher = validator.getCatalogReader().nameMatcher();
  }

  static boolean occurIn(StatementOutline outline) {
    return outline.has(
        SqlKind.WITH, SqlKind.MATCH_RECOGNIZE, SqlKind.LAMBDA, SqlKind.ARGUMENT_ASSIGNMENT);
  }

  void respell(SqlNode node) {
    if (SqlTrees.isLeaf(node)) {
      return;
    }
    if (node instanceof SqlWith with) {
      respellWith(with, List.of(with.body));
      return;
    }
    if (node instanceof SqlOrderBy sorted && sorted.query instanceof SqlWith with) {
      respellWith(with, List.of(with.body, sorted.orderList));
      return;
    }
    if (node instanceof SqlSelect select) {
      respellTables(select.getFrom());
    } else if (node instanceof SqlMerge merge) {
      respellTables(merge.getSourceTableRef());
    } else if (node.getKind() == SqlKind.EXPLICIT_TABLE) {
      respellTables(((SqlCall) node).operand(0));
    } else if (node instanceof SqlMatchRecognize match) {
      respellVariables(match);
    } else if (node instanceof SqlLambda lambda) {
      List<String> parameters = Each.map(lambda.getParameters(), SqlNode::toString);
      identifiers(lambda.getExpression()).forEach(name -> respellAs(name, parameters));
    } else if (node instanceof SqlCall call && call.getOperator() instanceof SqlFunction function) {
      for (SqlNode argument : SqlTrees.children(call)) {
        if (argument.getKind() == SqlKind.ARGUMENT_ASSIGNMENT) {
          respellAs(
              ((SqlCall) argument).operand(1),
              parameters(function, validator).stream().flatMap(List::stream).toList());
        }
      }
    }
    for (SqlNode child : SqlTrees.children(node)) {
      respell(child);
    }
  }

  private void respellWith(SqlWith with, List<SqlNode> readers) {
    for (SqlNode node : with.withList) {
      SqlWithItem item = (SqlWithItem) node;
      if (!item.recursive.booleanValue()) {
        respell(item.query);
      }
      withItems.push(item.name.getSimple());
      if (item.recursive.booleanValue()) {
        respell(item.query);
      }
    }
    readers.forEach(this::respell);
    with.withList.forEach(item -> withItems.pop());
  }

  private void respellTables(@Nullable SqlNode from) {
    if (from instanceof SqlIdentifier name) {
      respellAs(name, withItems);
    } else if (from instanceof SqlJoin join) {
      respellTables(join.getLeft());
      respellTables(join.getRight());
    } else if (from instanceof SqlCall call && call.isA(AROUND_TABLE)) {
      respellTables(call.operand(0));
    }
  }

  private void respellVariables(SqlMatchRecognize match) {
    List<SqlIdentifier> variables = new ArrayList<>(identifiers(match.getPattern()).toList());
    identifiers(match.getSubsetList()).forEach(variables::add);
    List<String> declared = Each.map(variables, SqlIdentifier::toString);
    if (match.getAfter() != null) {
      identifiers(match.getAfter()).forEach(variables::add);
    }
    match
        .getPatternDefList()
        .forEach(definition -> variables.add(((SqlCall) definition).operand(1)));
    Stream.concat(identifiers(match.getMeasureList()), identifiers(match.getPatternDefList()))
        .filter(column -> column.names.size() > 1)
        .forEach(variables::add);
    variables.forEach(name -> respellFirst(name, declared));
  }

  private static Stream<SqlIdentifier> identifiers(SqlNode node) {
    return node instanceof SqlIdentifier id
        ? Stream.of(id)
        : SqlTrees.children(node).stream().flatMap(DeclaredNames::identifiers);
  }

  /** For each overload of a function, the names of its parameters. */
  static List<List<String>> parameters(SqlFunction function, SqlValidator validator) {
    List<List<String>> names = new ArrayList<>();
    for (SqlOperator overload :
        DialectCalls.overloads(function, validator.getOperatorTable(), validator)) {
      if (overload.getOperandTypeChecker() instanceof SqlOperandMetadata parameters) {
        names.add(parameters.paramNames());
      }
    }
    return names;
  }

  private void respellAs(SqlIdentifier name, Collection<String> declared) {
    if (name.isSimple() && !declared.isEmpty()) {
      respellFirst(name, declared);
    }
  }

  private void respellFirst(SqlIdentifier name, Collection<String> declared) {
    declared.stream()
        .filter(candidate -> matcher.matches(candidate, name.names.get(0)))
        .findFirst()
        .ifPresent(found -> name.assignNamesFrom(name.setName(0, found)));
  }
}
