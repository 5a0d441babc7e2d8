package dev.dovetail.planner.sql;

import static dev.dovetail.planner.sql.Tokens.synthetic;

import dev.dovetail.planner.options.Options.Dialect;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;
import org.apache.calcite.sql.parser.impl.Token;
import org.jspecify.annotations.Nullable;

/**
 * Adds tokens so that Calcite's grammar takes forms that other engines do:
 *
 * <ul>
 *   <li>{@code SELECT 1 WHERE c} becomes {@code SELECT 1 FROM (VALUES 0) WHERE c};
 *   <li>in FROM, {@code ((q) UNION (r) ORDER BY x)} becomes {@code (SELECT * FROM ((q) UNION (r))
 *       ORDER BY x)};
 *   <li>{@code (a JOIN b ON c) AS j} becomes {@code (SELECT * FROM a JOIN b ON c) AS j}
 *       (CALCITE-5168);
 *   <li>{@code a JOIN b JOIN c ON x ON y} becomes {@code a JOIN (b JOIN c ON x) ON y};
 *   <li>a key of PARTITION BY, where the grammar allows no subquery, becomes {@code COALESCE(key)};
 *   <li>so does what POSITION looks for, where it allows neither an operator nor parentheses;
 *   <li>{@code INTERVAL n + 1 DAYS} gets parentheses, and {@code BIGINT '1'} becomes a cast;
 *   <li>a SELECT with ORDER BY or LIMIT before a UNION gets parentheses. So does one with LIMIT
 *       after the last UNION in Impala's dialect, where that is not the whole union's.
 * </ul>
 */
final class GrammarGaps implements SqlParserImplConstants {
  private static final Set<Integer> BEFORE_TABLE = Set.of(FROM, JOIN, COMMA, LATERAL, LPAREN, AS);
  private static final Set<Integer> JOIN_TYPES = Set.of(INNER, LEFT, RIGHT, FULL, OUTER);
  private static final Set<Integer> QUERY_STARTS = Set.of(SELECT, WITH, VALUES);
  private static final Set<Integer> AFTER_KEY = Set.of(COMMA, ORDER, ROWS, RANGE, RPAREN);
  private static final BitSet SET_OPERATORS = Tokens.keywords("UNION INTERSECT EXCEPT MINUS");
  private static final BitSet LITERAL_TYPES =
      Tokens.keywords("BIGINT BOOLEAN DOUBLE INTEGER REAL SMALLINT TINYINT VARCHAR");

  /** What stands between one pair of parentheses. */
  private static final class Level {
    final int firstToken;
    boolean lacksFrom;
    boolean hasSelect;
    boolean hasSoughtText;
    boolean hasSetOperator;

    /** The latest SELECT, until a set operator ends it. */
    @Nullable Token select;

    /** ORDER or LIMIT, whichever that SELECT had last; else EOF. */
    int lastClause = EOF;

    /** Where the value of an INTERVAL starts; 0 once its unit has come. */
    int interval;

    /** Where the latest key of a PARTITION BY starts; 0 outside that clause. */
    int partitionKey;

    /** Where the right input of the latest join starts; 0 before any. */
    int lastJoin;

    /** The same for each join that still waits for its condition. */
    final Deque<Integer> openJoins = new ArrayDeque<>();

    Level(int firstToken) {
      this.firstToken = firstToken;
    }
  }

  private final List<Token> out = new ArrayList<>();
  private final Deque<Level> levels = new ArrayDeque<>(List.of(new Level(0)));

  private Level justClosed = new Level(0);

  private final Dialect dialect;

  private GrammarGaps(Dialect dialect) {
    this.dialect = dialect;
  }

  static List<Token> fill(List<Token> tokens, Dialect dialect) {
    GrammarGaps gaps = new GrammarGaps(dialect);
    tokens.forEach(gaps::add);
    return gaps.out;
  }

  private void add(Token token) {
    Level level = levels.getFirst();
    if (level.partitionKey > 0 && AFTER_KEY.contains(token.kind)) {
      endPartitionKey(level, token);
    }
    if (token.kind == RPAREN || token.kind == EOF || SET_OPERATORS.get(token.kind)) {
      endSelect(level, token);
    } else if (level.interval > 0 && Tokens.isIntervalUnit(token)) {
      endInterval(level, token);
    } else if (token.kind == QUOTED_STRING && LITERAL_TYPES.get(kindBack(1))) {
      Token type = out.remove(out.size() - 1);
      out.addAll(synthetic(type, CAST, LPAREN));
      out.add(token);
      out.addAll(synthetic(token, AS, type.kind, RPAREN));
      return;
    }
    switch (token.kind) {
      case INTERVAL -> level.interval = out.size() + 1;
      case COMMA -> level.interval = 0;
      case LPAREN -> levels.push(new Level(out.size() + 1));
      case RPAREN -> {
        if (levels.size() > 1) {
          justClosed = levels.pop();
        }
      }
      case SELECT -> {
        level.lacksFrom = true;
        level.hasSelect = true;
        level.select = token;
        level.lastClause = EOF;
        level.openJoins.clear();
      }
      case JOIN -> {
        level.lastJoin = out.size() + 1;
        if (joinTakesCondition()) {
          level.openJoins.push(level.lastJoin);
        }
      }
      case ON, USING -> {
        Integer right = level.openJoins.poll();
        if (right != null && right != level.lastJoin) {
          out.addAll(right, synthetic(out.get(right), LPAREN));
          out.addAll(synthetic(token, RPAREN));
        }
      }
      case AS, IDENTIFIER, QUOTED_IDENTIFIER -> {
        if (kindBack(1) == RPAREN && justClosed.lastJoin > 0 && !justClosed.hasSelect) {
          out.addAll(
              justClosed.firstToken, synthetic(out.get(justClosed.firstToken), SELECT, STAR, FROM));
        }
      }
      case IN -> {
        if (level.firstToken >= 2 && out.get(level.firstToken - 2).kind == POSITION) {
          endSoughtText(level, token);
        }
      }
      case FROM -> level.lacksFrom &= kindBack(1) == DISTINCT;
      case WHERE, HAVING -> addFrom(level, out.size(), token);
      case BY -> {
        if (kindBack(1) == GROUP) {
          addFrom(level, out.size() - 1, token);
        } else if (kindBack(1) == PARTITION) {
          level.partitionKey = out.size() + 1;
        }
      }
      case ORDER, LIMIT, OFFSET, FETCH -> {
        level.lastClause =
            token.kind == ORDER || token.kind == LIMIT ? token.kind : level.lastClause;
        boolean isOperands = dialect == Dialect.IMPALA && level.select != null;
        if (!isOperands && isTableThatStartsWithQuery(level)) {
          out.addAll(
              level.firstToken, synthetic(out.get(level.firstToken), SELECT, STAR, FROM, LPAREN));
          out.addAll(synthetic(token, RPAREN));
        }
      }
      default -> {}
    }
    out.add(token);
  }

  private void endSelect(Level level, Token next) {
    boolean isLast = !SET_OPERATORS.get(next.kind);
    boolean ownsClause =
        isLast
            ? dialect == Dialect.IMPALA && level.hasSetOperator && level.lastClause == LIMIT
            : level.lastClause != EOF;
    if (kindBack(1) == MULTISET) {
      return;
    } else if (ownsClause && level.select != null) {
      out.addAll(out.lastIndexOf(level.select), synthetic(level.select, LPAREN));
      out.addAll(synthetic(next, RPAREN));
    }
    level.hasSetOperator = true;
    level.select = null;
  }

  private void endInterval(Level level, Token unit) {
    if (Tokens.endsOperand(out.get(out.size() - 1))) {
      if (out.size() > level.interval + 1 && kindBack(1) != QUOTED_STRING) {
        out.addAll(level.interval, synthetic(out.get(level.interval), LPAREN));
        out.addAll(synthetic(unit, RPAREN));
      }
      level.interval = 0;
    }
  }

  private void endPartitionKey(Level level, Token next) {
    List<Token> key = out.subList(level.partitionKey, out.size());
    if (key.stream().anyMatch(token -> QUERY_STARTS.contains(token.kind))) {
      enclose(key, next);
    }
    level.partitionKey = next.kind == COMMA ? out.size() + 1 : 0;
  }

  private void endSoughtText(Level level, Token in) {
    List<Token> sought = out.subList(level.firstToken, out.size());
    boolean isInCase =
        sought.stream().filter(token -> token.kind == CASE).count()
            > sought.stream().filter(token -> token.kind == END).count();
    if (!level.hasSoughtText && !isInCase) {
      level.hasSoughtText = true;
      if (sought.size() > 1) {
        enclose(sought, in);
      }
    }
  }

  private static void enclose(List<Token> expression, Token next) {
    expression.addAll(0, synthetic(expression.get(0), COALESCE, LPAREN));
    expression.addAll(synthetic(next, RPAREN));
  }

  private int kindBack(int distance) {
    return out.size() < distance ? EOF : out.get(out.size() - distance).kind;
  }

  private boolean joinTakesCondition() {
    int distance = 1;
    while (JOIN_TYPES.contains(kindBack(distance))) {
      distance++;
    }
    return kindBack(distance) != CROSS && kindBack(distance) != NATURAL;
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
}
