package dev.dovetail.planner.sql;

import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.BACK_QUOTED_IDENTIFIER;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.BEL;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.DECIMAL_NUMERIC_LITERAL;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.IDENTIFIER;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.NOT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.QUOTED_STRING;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.UNSIGNED_INTEGER_LITERAL;

import com.google.common.base.Ascii;
import dev.dovetail.planner.options.Options.Dialect;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.sql.parser.impl.SimpleCharStream;
import org.apache.calcite.sql.parser.impl.Token;

/**
 * The text as Calcite's lexer reads it. Where a token starts that the lexer does not know, it is
 * shown a question mark, and {@link #complete} makes the real token of that.
 *
 * <p>A tab is one column, so that a line and a column give an offset.
 */
final class Characters extends SimpleCharStream {
  private static final String ANY_DIALECT = "!(?!=)|~|`(?:[^`\\\\\r\n]++|``)++`";
  private static final Pattern FOREIGN = Pattern.compile(ANY_DIALECT);

  /** Strings in either quotes, with backslash escapes; and names that start with a digit. */
  private static final Pattern FOREIGN_IN_IMPALA =
      Pattern.compile(
          ANY_DIALECT
              + "|'(?:[^'\\\\]++|\\\\.|'')*+'|\"(?:[^\"\\\\]++|\\\\.)*+\""
              + "|\\d++(?![eE][-+]?\\d)[a-zA-Z_]\\w*+",
          Pattern.DOTALL);

  /** Numbers with underscores, or in another base. The lexer would read a number and an alias. */
  private static final Pattern FOREIGN_IN_TRINO =
      Pattern.compile(
          ANY_DIALECT
              + "|0[xX][\\p{XDigit}_]++|0[oO][0-7_]++|0[bB][01_]++|(?=[\\d.]++_\\d)[\\d_]++(?:\\.[\\d_]*+)?");

  private static final Map<String, Integer> BASES = Map.of("0x", 16, "0o", 8, "0b", 2);

  private static final Pattern ESCAPE =
      Pattern.compile("\\\\(?:u(\\p{XDigit}{4})|([01][0-7]{2})|(.))|''", Pattern.DOTALL);

  private final Matcher foreign;
  private final int length;
  private boolean atForeign;

  Characters(String sql) {
    super(new StringReader(sql), 1, 1, sql.length() + 1);
    tabSize = 1;
    length = sql.length();
    foreign = FOREIGN.matcher(sql);
  }

  void readAs(Dialect dialect) {
    foreign.usePattern(
        switch (dialect) {
          case CALCITE -> FOREIGN;
          case IMPALA -> FOREIGN_IN_IMPALA;
          case TRINO -> FOREIGN_IN_TRINO;
        });
  }

  @Override
  public char BeginToken() throws IOException {
    char first = super.BeginToken();
    boolean mayBeForeign =
        switch (first) {
          case '!', '~', '`' -> true;
          case '\'', '"', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9' ->
              foreign.pattern() != FOREIGN;
          default -> false;
        };
    atForeign = mayBeForeign && foreign.region(bufpos, length).lookingAt();
    return atForeign ? '?' : first;
  }

  /** Takes the token that the lexer has just made. */
  Token complete(Token token) {
    if (!atForeign) {
      return token;
    }
    atForeign = false;
    String text = foreign.group();
    try {
      for (int i = 1; i < text.length(); i++) {
        readChar();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    token.endLine = getEndLine();
    token.endColumn = getEndColumn();
    if (foreign.pattern() == FOREIGN_IN_TRINO && Character.isDigit(text.charAt(0))) {
      token.kind = text.contains(".") ? DECIMAL_NUMERIC_LITERAL : UNSIGNED_INTEGER_LITERAL;
      token.image = standardNumber(text.replace("_", ""));
      return token;
    }
    token.kind =
        switch (text.charAt(0)) {
          case '!' -> NOT;
          case '~' -> BEL; // No rule of the grammar takes it.
          case '`' -> BACK_QUOTED_IDENTIFIER;
          case '\'', '"' -> QUOTED_STRING;
          default -> IDENTIFIER;
        };
    token.image = token.kind == QUOTED_STRING ? standardString(text) : text;
    return token;
  }

  private static String standardNumber(String text) {
    Integer base = BASES.get(Ascii.toLowerCase(text.substring(0, 2)));
    return base == null ? text : new BigInteger("0" + text.substring(2), base).toString();
  }

  private static String standardString(String quoted) {
    boolean doubles = quoted.startsWith("'");
    String value =
        ESCAPE
            .matcher(quoted.substring(1, quoted.length() - 1))
            .replaceAll(escape -> Matcher.quoteReplacement(meaning(escape, doubles)));
    return "'" + value.replace("'", "''") + "'";
  }

  private static String meaning(MatchResult escape, boolean doublesQuotes) {
    if (escape.group(1) != null) {
      return Character.toString(Integer.parseInt(escape.group(1), 16));
    } else if (escape.group(2) != null) {
      return Character.toString(Integer.parseInt(escape.group(2), 8));
    } else if (escape.group(3) == null) {
      return doublesQuotes ? "'" : "''";
    }
    return switch (escape.group(3)) {
      case "0" -> "\0";
      case "b" -> "\b";
      case "n" -> "\n";
      case "r" -> "\r";
      case "t" -> "\t";
      case "Z" -> "\032";
      case "%", "_" -> escape.group(); // They are for LIKE.
      default -> escape.group(3);
    };
  }
}
