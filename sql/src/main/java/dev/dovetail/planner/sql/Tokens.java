package dev.dovetail.planner.sql;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;
import org.apache.calcite.sql.parser.impl.Token;

/** What the passes of {@link TokenSource} share: telling operands from the rest, and new tokens. */
final class Tokens implements SqlParserImplConstants {
  /** Each keyword's kind, by the word in double quotes. */
  private static final Map<String, Integer> KINDS = new HashMap<>();

  static {
    for (int kind = EOF + 1; kind < UNSIGNED_INTEGER_LITERAL; kind++) {
      KINDS.put(tokenImage[kind], kind);
    }
  }

  /** These stand between operands, and are never one. */
  private static final BitSet CONNECTIVES =
      keywords(
          """
          ALL AND AS BETWEEN BY CASE CONTAINS CROSS DISTINCT ELSE EQUALS ESCAPE EXCEPT EXISTS FETCH
          FOR FROM FULL GROUP HAVING ILIKE IN INNER INTERSECT INTERVAL INTO IS JOIN LIKE LIMIT MINUS
          NATURAL NOT OF OFFSET ON OR ORDER OVERLAPS PRECEDES QUALIFY RLIKE SELECT SET SUCCEEDS THEN
          TO UNION USING VALUES WHEN WHERE WINDOW WITH
          """);

  private static final BitSet INTERVAL_UNITS =
      keywords(
          """
          YEAR YEARS QUARTER QUARTERS MONTH MONTHS WEEK WEEKS DAY DAYS HOUR HOURS MINUTE MINUTES
          SECOND SECONDS
          """);

  private Tokens() {}

  static Set<String> words(String list) {
    return Set.of(list.strip().split("\\s+"));
  }

  /** The kinds of the tokens of some keywords. */
  static BitSet keywords(String list) {
    BitSet kinds = new BitSet();
    words(list).forEach(word -> kinds.set(Objects.requireNonNull(KINDS.get('"' + word + '"'))));
    return kinds;
  }

  static boolean isKeyword(Token token) {
    return token.kind > EOF && token.kind < UNSIGNED_INTEGER_LITERAL;
  }

  /** Whether a token is a word that Calcite takes for a name. */
  static boolean isWord(Token token, String word) {
    return token.kind == IDENTIFIER && token.image.equalsIgnoreCase(word);
  }

  static boolean isIntervalUnit(Token token) {
    return INTERVAL_UNITS.get(token.kind);
  }

  /** Whether a token is a name, or a keyword that may be an operand or a name. */
  static boolean isNameLike(Token token) {
    return isKeyword(token)
        ? !CONNECTIVES.get(token.kind)
        : token.kind >= BRACKET_QUOTED_IDENTIFIER && token.kind != BEL;
  }

  private static boolean isWholeOperand(Token token) {
    return isNameLike(token)
        || token.kind == HOOK
        || (token.kind >= UNSIGNED_INTEGER_LITERAL && token.kind < LPAREN);
  }

  static boolean endsOperand(Token token) {
    return isWholeOperand(token) || nesting(token) < 0;
  }

  static boolean startsOperand(Token token) {
    return isWholeOperand(token) || nesting(token) > 0 || isSign(token);
  }

  static boolean isSign(Token token) {
    return token.kind == PLUS || token.kind == MINUS || token.image.equals("~");
  }

  /** 1 for a token that opens brackets of any kind or a CASE, -1 for one that closes, or 0. */
  static int nesting(Token token) {
    return switch (token.kind) {
      case LPAREN, LBRACKET, LBRACE, LBRACE_D, LBRACE_T, LBRACE_TS, LBRACE_FN, CASE -> 1;
      case RPAREN, RBRACKET, RBRACE, END -> -1;
      default -> 0;
    };
  }

  /**
   * Where the partner of a bracket is. Any other token is its own, and so is a bracket without one,
   * which the grammar will report.
   */
  static int partner(List<Token> tokens, int index) {
    int step = nesting(tokens.get(index));
    int open = 0;
    for (int i = index; i >= 0 && i < tokens.size(); i += step) {
      open += nesting(tokens.get(i));
      if (open == 0) {
        return i;
      }
    }
    return index;
  }

  /** Tokens that are not in the text, with the position of one that is. */
  static List<Token> synthetic(Token at, int... kinds) {
    List<Token> tokens = new ArrayList<>();
    for (int kind : kinds) {
      String image = kind == UNSIGNED_INTEGER_LITERAL ? "0" : tokenImage[kind].replace("\"", "");
      tokens.add(synthetic(at, kind, image));
    }
    return tokens;
  }

  static Token synthetic(Token at, int kind, String image) {
    Token token = new Token();
    token.kind = kind;
    token.image = image;
    token.beginLine = at.beginLine;
    token.beginColumn = at.beginColumn;
    token.endLine = at.endLine;
    token.endColumn = at.endColumn;
    return token;
  }
}
