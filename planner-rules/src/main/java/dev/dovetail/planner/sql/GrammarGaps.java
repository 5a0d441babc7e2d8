package dev.dovetail.planner.sql;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;
import org.apache.calcite.sql.parser.impl.Token;

/**
 * Adds tokens so that Calcite's grammar takes two forms that other engines do:
 *
 * <ul>
 *   <li>{@code SELECT 1 WHERE c} becomes {@code SELECT 1 FROM (VALUES 0) WHERE c};
 *   <li>in FROM, {@code ((q) UNION (r) ORDER BY x)} becomes {@code (SELECT * FROM ((q) UNION (r))
 *       ORDER BY x)}.
 * </ul>
 */
final class GrammarGaps implements SqlParserImplConstants {
  private static final Set<Integer> BEFORE_TABLE = Set.of(FROM, JOIN, COMMA, LATERAL, LPAREN);
  private static final Set<Integer> QUERY_STARTS = Set.of(SELECT, WITH, VALUES);

  /** What stands between one pair of parentheses. */
  private static final class Level {
    final int firstToken;
    boolean lacksFrom;

    Level(int firstToken) {
      this.firstToken = firstToken;
    }
  }

  private final List<Token> out = new ArrayList<>();
  private final Deque<Level> levels = new ArrayDeque<>(List.of(new Level(0)));

  private GrammarGaps() {}

  static List<Token> fill(List<Token> tokens) {
    GrammarGaps gaps = new GrammarGaps();
    tokens.forEach(gaps::add);
    return gaps.out;
  }

  private void add(Token token) {
    Level level = levels.getFirst();
    switch (token.kind) {
      case LPAREN -> levels.push(new Level(out.size() + 1));
      case RPAREN -> {
        if (levels.size() > 1) {
          levels.pop();
        }
      }
      case SELECT -> level.lacksFrom = true;
      case FROM -> level.lacksFrom &= kindBack(1) == DISTINCT;
      case WHERE, HAVING -> addFrom(level, out.size(), token);
      case BY -> {
        if (kindBack(1) == GROUP) {
          addFrom(level, out.size() - 1, token);
        }
      }
      case ORDER, LIMIT, OFFSET, FETCH -> {
        if (isTableThatStartsWithQuery(level)) {
          out.addAll(
              level.firstToken, synthetic(out.get(level.firstToken), SELECT, STAR, FROM, LPAREN));
          out.addAll(synthetic(token, RPAREN));
        }
      }
      default -> {}
    }
    out.add(token);
  }

  private int kindBack(int distance) {
    return out.size() < distance ? EOF : out.get(out.size() - distance).kind;
  }

  private void addFrom(Level level, int index, Token at) {
    if (level.lacksFrom) {
      out.addAll(index, synthetic(at, FROM, LPAREN, VALUES, UNSIGNED_INTEGER_LITERAL, RPAREN));
      level.lacksFrom = false;
    }
  }

  private boolean isTableThatStartsWithQuery(Level level) {
    int first = level.firstToken;
    while (first < out.size() && out.get(first).kind == LPAREN) {
      first++;
    }
    return level.firstToken >= 2
        && BEFORE_TABLE.contains(out.get(level.firstToken - 2).kind)
        && first > level.firstToken
        && first < out.size()
        && QUERY_STARTS.contains(out.get(first).kind);
  }

  private static List<Token> synthetic(Token at, int... kinds) {
    List<Token> tokens = new ArrayList<>();
    for (int kind : kinds) {
      Token token = new Token();
      token.kind = kind;
      token.image = kind == UNSIGNED_INTEGER_LITERAL ? "0" : tokenImage[kind].replace("\"", "");
      token.beginLine = at.beginLine;
      token.beginColumn = at.beginColumn;
      token.endLine = at.endLine;
      token.endColumn = at.endColumn;
      tokens.add(token);
    }
    return tokens;
  }
}
