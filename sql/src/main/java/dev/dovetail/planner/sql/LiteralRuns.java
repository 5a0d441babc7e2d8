package dev.dovetail.planner.sql;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.impl.ParseException;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;
import org.apache.calcite.sql.parser.impl.Token;
import org.jspecify.annotations.Nullable;

/**
 * Reads the literals of a long IN list or VALUES without the grammar of expressions, which looks
 * ahead in many directions at each of them.
 *
 * <p>A run is the items after the first, for as long as they are literals or rows of literals. The
 * grammar is shown the statement without it, and {@link #restore} puts it into the tree.
 */
final class LiteralRuns implements SqlParserImplConstants {
  private static final int MIN_ITEMS = 100;

  /** Items, and the tokens from the comma before the first up to the end of the last. */
  private record Run(List<SqlNode> items, Token before, Token first, Token last) {}

  private final DovetailParser parser;

  /** By the line and column of VALUES, or of the parenthesis after IN. */
  private final Map<List<Integer>, Run> runs = new HashMap<>();

  private final Map<List<Integer>, Run> missing = new HashMap<>();

  /** Reads the runs after a parser's current token, and leaves it there. */
  LiteralRuns(DovetailParser parser, TokenSource source) throws ParseException {
    this.parser = parser;
    Token start = parser.token;
    Token first = parser.after(start);
    boolean isLong = source.tokenCount() > 2 * MIN_ITEMS;
    for (Token token = first; isLong && token.kind != EOF; token = parser.after(token)) {
      if (token.kind == PIVOT || token.kind == UNPIVOT) {
        // Their IN has a grammar of its own.
        break;
      } else if (token.kind == VALUES) {
        read(token);
      } else if (token.kind == IN && parser.after(token).kind == LPAREN) {
        read(parser.after(token));
      }
    }
    moveTo(start);
    missing.putAll(runs);
  }

  /** Runs a part of the grammar on the tokens that are in no run. */
  SqlNode parseRest(Callable<? extends SqlNode> production) throws Exception {
    runs.values().forEach(run -> run.before.next = run.last.next);
    try {
      return production.call();
    } finally {
      runs.values().forEach(run -> run.before.next = run.first);
    }
  }

  /** Completes a node that is such a list. */
  SqlNode restore(SqlNode node) {
    if (runs.isEmpty()) {
      return node;
    } else if (node.getKind() == SqlKind.VALUES) {
      List<SqlNode> rows = new ArrayList<>(((SqlCall) node).getOperandList());
      return insert(node, rows)
          ? SqlStdOperatorTable.VALUES.createCall(node.getParserPosition(), rows)
          : node;
    } else if ((node.getKind() == SqlKind.IN || node.getKind() == SqlKind.NOT_IN)
        && ((SqlCall) node).operand(1) instanceof SqlNodeList items) {
      insert(items, items);
    }
    return node;
  }

  /** Fails if the grammar took some list for something else, as in {@code POSITION(a IN (...))}. */
  void checkRestored() {
    if (!missing.isEmpty()) {
      Token comma = missing.values().iterator().next().first;
      throw new SqlTextException("A list is not allowed there", TokenSource.position(comma));
    }
  }

  private boolean insert(SqlNode list, List<SqlNode> items) {
    SqlParserPos pos = list.getParserPosition();
    List<Integer> key = List.of(pos.getLineNum(), pos.getColumnNum());
    Run run = runs.get(key);
    missing.remove(key);
    // The copies that CASE makes of its value share their lists.
    return run != null
        && (items.size() == 1 || items.get(1) != run.items.get(0))
        && items.addAll(1, run.items);
  }

  private void read(Token opener) throws ParseException {
    boolean isValues = opener.kind == VALUES;
    Token before = endOfItem(opener, isValues);
    Token last = before;
    int count = 0;
    while (last != null && parser.after(last).kind == COMMA) {
      Token end = endOfItem(parser.after(last), isValues);
      if (end == null || (parser.after(end).kind != COMMA && !closes(parser.after(end)))) {
        break;
      }
      last = end;
      count++;
    }
    if (before == null || last == null || count < MIN_ITEMS) {
      return;
    }
    List<SqlNode> items = new ArrayList<>(count);
    moveTo(before);
    while (items.size() < count) {
      parser.getNextToken();
      items.add(parser.getToken(1).kind == LPAREN ? row() : parser.Literal());
    }
    runs.put(
        List.of(opener.beginLine, opener.beginColumn), new Run(items, before, before.next, last));
  }

  private static boolean closes(Token token) {
    return token.kind == RPAREN || token.kind == EOF;
  }

  private SqlNode row() throws ParseException {
    SqlParserPos open = TokenSource.position(parser.getNextToken());
    List<SqlNode> cells = new ArrayList<>();
    do {
      cells.add(parser.Literal());
    } while (parser.getNextToken().kind == COMMA);
    return SqlStdOperatorTable.ROW.createCall(open.plus(TokenSource.position(parser.token)), cells);
  }

  /** The last token of the item after a token, unless it is more than literals. */
  private @Nullable Token endOfItem(Token before, boolean isValues) {
    Token token = parser.after(before);
    if (token.kind != LPAREN) {
      return isValues ? null : endOfLiteral(before);
    }
    int cells = 0;
    do {
      Token end = endOfLiteral(token);
      if (end == null) {
        return null;
      }
      token = parser.after(end);
      cells++;
    } while (token.kind == COMMA);
    // In an IN list, one value in parentheses is no row.
    return token.kind == RPAREN && (isValues || cells > 1) ? token : null;
  }

  private @Nullable Token endOfLiteral(Token before) {
    Token token = parser.after(before);
    return switch (token.kind) {
      case QUOTED_STRING, NULL, TRUE, FALSE -> token;
      case DATE, TIME, TIMESTAMP -> parser.after(token).kind == QUOTED_STRING ? token.next : null;
      case MINUS -> isNumber(parser.after(token)) ? token.next : null;
      default -> isNumber(token) ? token : null;
    };
  }

  private static boolean isNumber(Token token) {
    return token.kind == UNSIGNED_INTEGER_LITERAL
        || token.kind == DECIMAL_NUMERIC_LITERAL
        || token.kind == APPROX_NUMERIC_LITERAL;
  }

  /** Only by taking a token does the parser forget the one that it has looked at. */
  private void moveTo(Token token) {
    parser.token = new Token();
    parser.token.next = token;
    parser.getNextToken();
  }
}
