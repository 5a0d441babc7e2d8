package dev.dovetail.planner.sql;

import static dev.dovetail.planner.sql.Tokens.endsOperand;
import static dev.dovetail.planner.sql.Tokens.isKeyword;
import static dev.dovetail.planner.sql.Tokens.keywords;

import dev.dovetail.planner.options.Options.Dialect;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;
import org.apache.calcite.sql.parser.impl.Token;

/**
 * Turns words that Calcite reserves, and other engines do not, into names. Each stays a keyword
 * only where the grammar has a use for it: in {@code day + INTERVAL '1' DAY}, the first is a name.
 * Any word beside a dot is a name.
 */
final class Keywords implements SqlParserImplConstants {
  /** The grammar uses these at most as the names of functions, which need no keyword. */
  private static final BitSet UNUSED =
      keywords(
          """
          ABS AT AUTHORIZATION AVG BEGIN BIT BLOB CALLED CARDINALITY CHAR_LENGTH CHECK CLOB CLOSE
          COLLECT COLUMN COMMIT CONDITION CONNECT CORR COUNT CUME_DIST CYCLE DENSE_RANK DISCONNECT
          DYNAMIC EACH ELEMENT EVERY EXEC EXP EXTERNAL FIRST_VALUE FREE FUNCTION FUSION GET GLOBAL
          GRANT GROUPS HOLD IDENTITY IMPORT INDICATOR INITIAL INTERSECTION LAG LANGUAGE LARGE
          LAST_VALUE LEAD LN LOWER MATCHES MAX METHOD MIN MOD MODULE NATIONAL NONE NORMALIZE NTILE OLD
          OPEN OUT PARAMETER PERCENT PERCENT_RANK PORTION POWER PROCEDURE RANK READS REF REFERENCES
          REGR_INTERCEPT REGR_SLOPE RELEASE RESULT RETURN RETURNS ROLLBACK ROW_NUMBER SCOPE SCROLL
          SEARCH SEEK SENSITIVE SHOW SQL START STATIC SUM TIMEZONE_HOUR TIMEZONE_MINUTE TRANSLATION
          TRIGGER UPPER WIDTH_BUCKET
          """);

  /** These are keywords only before a parenthesis or another word of their phrase. */
  private static final BitSet PHRASE_STARTS =
      keywords("CEILING FILTER FLOOR MEMBER NO ORDINAL PARTITION PERIOD POSITION SYSTEM TRIM USER");

  private static final Set<Integer> PHRASE_ENDS = Set.of(LPAREN, BY, OF, OTHERS);

  private static final BitSet FOR_MATCH =
      keywords(
          """
          CLASSIFIER DEFINE FINAL FIRST LAST MATCH MATCH_NUMBER MEASURES NEXT ONE PATTERN PER PERMUTE
          PREV RUNNING SKIP SUBSET
          """);

  private static final BitSet WEEKDAYS =
      keywords("MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY");
  private static final BitSet UNITS = keywords("YEAR MONTH DAY HOUR MINUTE SECOND");
  private static final BitSet TYPES = keywords("DATE DATETIME TIME TIMESTAMP UUID VARIANT");
  private static final Set<Integer> AFTER_TYPE =
      Set.of(QUOTED_STRING, BIG_QUERY_QUOTED_STRING, BIG_QUERY_DOUBLE_QUOTED_STRING, WITH, ZONE);
  private static final BitSet CASTS = keywords("CAST SAFE_CAST TRY_CAST");
  private static final BitSet UNIT_FIRST = keywords("EXTRACT TIMESTAMPADD TIMESTAMPDIFF");
  private static final BitSet UNIT_LAST =
      keywords(
          """
          DATE_DIFF DATE_TRUNC DATETIME_DIFF DATETIME_TRUNC TIME_DIFF TIME_TRUNC TIMESTAMP_DIFF
          TIMESTAMP_TRUNC
          """);

  /** Calcite reads their arguments in BigQuery's order, or as no function's. */
  private static final BitSet DIALECT_FUNCTIONS = keywords("CONTAINS DATE DATE_DIFF DATE_TRUNC");

  /** What stands between one pair of parentheses. */
  private static final class Level {
    /** The token before the opening one. */
    final Token owner;

    boolean inMatch;
    boolean inType;
    boolean inQuery;
    boolean inInterval;
    boolean hasMinus;

    Level(Token owner) {
      this.owner = owner;
    }
  }

  private final Dialect dialect;
  private final Deque<Level> levels = new ArrayDeque<>();
  private Level justClosed;

  private Keywords(Dialect dialect, Token first, Token end) {
    this.dialect = dialect;
    justClosed = new Level(end);
    justClosed.inType = first.kind == CREATE || first.kind == ALTER;
    levels.push(justClosed);
  }

  /** Changes the tokens in place. */
  static List<Token> toNames(List<Token> tokens, Dialect dialect) {
    Token before = tokens.get(tokens.size() - 1);
    Keywords keywords = new Keywords(dialect, tokens.get(0), before);
    for (int i = 0; i + 1 < tokens.size(); i++) {
      Token token = tokens.get(i);
      if (isKeyword(token) && keywords.isName(before, token, tokens.get(i + 1).kind)) {
        token.kind = IDENTIFIER;
      }
      keywords.pass(before, token);
      before = token;
    }
    return tokens;
  }

  private void pass(Token before, Token token) {
    Level level = levels.getFirst();
    switch (token.kind) {
      case LPAREN -> {
        Level inner = new Level(before);
        inner.inMatch = level.inMatch || before.kind == MATCH_RECOGNIZE;
        inner.inType = level.inType;
        levels.push(inner);
      }
      case RPAREN -> {
        level.hasMinus |= before.kind == RPAREN && justClosed.hasMinus;
        justClosed = levels.size() > 1 ? levels.pop() : level;
      }
      case SELECT, VALUES -> {
        level.inQuery = true;
        level.inType = false;
      }
      case WITH -> level.inType &= before.kind != AS;
      case AS -> level.inType |= CASTS.get(level.owner.kind);
      case INTERVAL -> level.inInterval = true;
      case MINUS -> level.hasMinus = true;
      default -> level.inInterval &= !(Tokens.isIntervalUnit(token) && endsOperand(before));
    }
  }

  private boolean isName(Token before, Token word, int after) {
    Level level = levels.getFirst();
    if (before.kind == DOT || after == DOT || UNUSED.get(word.kind)) {
      return true;
    } else if (after == LPAREN && DIALECT_FUNCTIONS.get(word.kind)) {
      return dialect != Dialect.CALCITE && !endsOperand(before);
    } else if (PHRASE_STARTS.get(word.kind)) {
      return !PHRASE_ENDS.contains(after);
    } else if (FOR_MATCH.get(word.kind)) {
      return !level.inMatch
          && before.kind != NULLS
          && before.kind != FETCH
          && after != LPAREN
          && !(word.kind == NEXT && after == VALUE);
    } else if (WEEKDAYS.get(word.kind)) {
      return level.owner.kind != WEEK;
    } else if (word.kind == PRECISION || word.kind == LOCAL) {
      return before.kind != DOUBLE && after != TIME;
    } else if (UNITS.get(word.kind)) {
      return !isUnit(before, after, level);
    } else if (TYPES.get(word.kind)) {
      return after == LPAREN ? word.kind == UUID : !isType(before, after, level);
    }
    // As a keyword it follows NEXT, CURRENT, IS JSON or a key of a JSON object.
    boolean isPair = level.owner.kind == JSON_OBJECT || level.owner.kind == JSON_OBJECTAGG;
    return word.kind == VALUE
        && after != LPAREN
        && !List.of(NEXT, CURRENT, JSON).contains(before.kind)
        && !(isPair && endsOperand(before));
  }

  private boolean isUnit(Token before, int after, Level level) {
    // As in (a - b) DAY.
    boolean afterDifference =
        before.kind == RPAREN
            && justClosed.hasMinus
            && !justClosed.inQuery
            && !endsOperand(justClosed.owner);
    return level.inType
        || before.kind == TO
        || afterDifference
        || (level.inInterval && endsOperand(before))
        || (before.kind == LPAREN && after != LPAREN && UNIT_FIRST.get(level.owner.kind))
        || (before.kind == COMMA && after == RPAREN && UNIT_LAST.get(level.owner.kind));
  }

  private static boolean isType(Token before, int after, Level level) {
    // As in t EXTEND (d DATE), or JSON_VALUE(... RETURNING DATE).
    boolean afterName = Tokens.isNameLike(before) && Tokens.isNameLike(level.owner);
    return level.inType
        || AFTER_TYPE.contains(after)
        || level.owner.kind == CONVERT
        || (afterName && !level.inQuery);
  }
}
