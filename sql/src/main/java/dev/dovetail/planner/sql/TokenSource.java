package dev.dovetail.planner.sql;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.primitives.ImmutableIntArray;
import dev.dovetail.planner.logical.Decimals;
import dev.dovetail.planner.options.Options.Dialect;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.impl.SqlParserImplTokenManager;
import org.apache.calcite.sql.parser.impl.Token;
import org.jspecify.annotations.Nullable;

/**
 * Calcite's lexer, and the passes that turn what other engines accept into tokens that Calcite's
 * grammar does. This is the one place where the syntax is extended.
 *
 * <p>The whole text is read first. What has no node in Calcite's tree, a hint or the SEMI of a
 * join, is noted under the position of its keyword for {@link TreeFinisher}, and never reaches the
 * grammar. Then each pass takes a list of tokens, which ends in EOF, and gives one. A new token has
 * the position of one that was typed, so errors point into the text.
 */
final class TokenSource extends SqlParserImplTokenManager {
  /** The grammar recurses, and looks ahead, at every opening parenthesis. */
  private static final int MAX_OPEN_PARENTHESES = 128;

  /** A token and its nodes in the parse tree and the plan take some hundreds of bytes. */
  private static final long MAX_TOKENS = Runtime.getRuntime().maxMemory() / 512;

  private static final Set<Integer> NUMBERS =
      Set.of(UNSIGNED_INTEGER_LITERAL, DECIMAL_NUMERIC_LITERAL, APPROX_NUMERIC_LITERAL);

  private static final Pattern COMMENT =
      Pattern.compile("(?:--|//)([^\r\n]*)|/\\*(.*?)\\*/", Pattern.DOTALL);
  private static final Pattern HINT_COMMENT =
      Pattern.compile("\\s*\\+(\\s*\\p{L}.*)", Pattern.DOTALL);

  private final Characters characters;
  private final String sql;
  private final Runnable cancelCheck;
  private final int[] lineStarts;
  private final BitSet kinds = new BitSet();
  private int tokenCount;
  private final Map<Integer, List<SqlHint>> hintsByKeywordOffset = new HashMap<>();
  private final List<SqlHint> misplaced = new ArrayList<>();
  private final Map<Integer, JoinType> semiJoinsByKeywordOffset = new HashMap<>();
  private Dialect dialect = Dialect.CALCITE;

  TokenSource(String sql, Runnable cancelCheck) {
    this(new Characters(sql), sql, cancelCheck);
  }

  private TokenSource(Characters characters, String sql, Runnable cancelCheck) {
    super(characters);
    this.characters = characters;
    this.sql = sql;
    this.cancelCheck = cancelCheck;
    lineStarts = lineStarts(sql);
  }

  private static int[] lineStarts(String text) {
    ImmutableIntArray.Builder starts = ImmutableIntArray.builder().add(0);
    // A carriage return ends a line unless a line feed follows it.
    String lines = text.replace("\r\n", " \n").replace('\r', '\n');
    for (int end = lines.indexOf('\n'); end >= 0; end = lines.indexOf('\n', end + 1)) {
      starts.add(end + 1);
    }
    return starts.build().toArray();
  }

  void readAs(Dialect given) {
    dialect = given;
    characters.readAs(given);
  }

  Dialect dialect() {
    return dialect;
  }

  void checkCancel() {
    cancelCheck.run();
  }

  /** The first call gives the first token, with all the others linked to it. */
  @Override
  public Token getNextToken() {
    if (tokenCount > 0) {
      return super.getNextToken();
    }
    // Not in the constructor: the lexical state, which decides what quotes mean, is set later.
    List<Token> all = Keywords.toNames(withoutNotes(readAll()), dialect);
    all = kinds.get(LBRACE) ? JdbcEscapes.unwrap(all) : all;
    all = InfixOperators.rewrite(all, dialect);
    all = DialectPhrases.rewrite(all, dialect);
    all = kinds.get(VALUES) ? NamedValues.rewrite(all, dialect) : all;
    all = LongChains.group(GrammarGaps.fill(all, dialect));
    tokenCount = all.size();
    for (int i = 1; i < tokenCount; i++) {
      all.get(i - 1).next = all.get(i);
    }
    return all.get(0);
  }

  /** The hints after the SELECT or JOIN that starts here. */
  List<SqlHint> hintsAt(SqlParserPos keyword) {
    return keyword.getLineNum() == 0
        ? List.of()
        : hintsByKeywordOffset.getOrDefault(
            offset(keyword.getLineNum(), keyword.getColumnNum()), List.of());
  }

  /** The left semi or anti join that the JOIN here is, or is the mirror image of; or null. */
  @Nullable JoinType semiJoinAt(SqlParserPos keyword) {
    return semiJoinsByKeywordOffset.get(offset(keyword.getLineNum(), keyword.getColumnNum()));
  }

  int tokenCount() {
    return tokenCount;
  }

  List<SqlHint> misplacedHints() {
    return misplaced;
  }

  /** The text from the start of one token to the end of another. */
  String text(Token first, Token last) {
    return sql.substring(start(first), end(last));
  }

  private List<Token> readAll() {
    List<Token> all = new ArrayList<>();
    int open = 0;
    Token token;
    do {
      cancelCheck.run();
      token = characters.complete(super.getNextToken());
      if (all.size() > 1
          && all.get(all.size() - 2).kind == CHARACTER
          && all.get(all.size() - 1).kind == SET) {
        checkCharacterSet(token);
      }
      all.add(token);
      kinds.set(token.kind);
      checkSize(token, all.size());
      open += token.kind == LPAREN ? 1 : token.kind == RPAREN ? -1 : 0;
      if (open > MAX_OPEN_PARENTHESES) {
        throw new SqlTextException(
            "The statement nests more than " + MAX_OPEN_PARENTHESES + " parentheses",
            position(token));
      }
    } while (token.kind != EOF);
    while (all.size() > 1 && all.get(all.size() - 2).kind == SEMICOLON) {
      all.remove(all.size() - 2);
    }
    return all;
  }

  private static void checkSize(Token token, int count) {
    if (count > MAX_TOKENS) {
      throw new SqlTextException(
          "The statement does not fit in memory: it has more than " + MAX_TOKENS + " tokens",
          position(token));
    }
    if (token.image.length() > Decimals.MAX_WRITTEN_LENGTH && NUMBERS.contains(token.kind)) {
      throw new SqlTextException(Decimals.TOO_LONG, position(token));
    }
  }

  /** Calcite knows these names only in capitals, and meets any other with a null pointer. */
  private static void checkCharacterSet(Token name) {
    name.image = Ascii.toUpperCase(name.image);
    if (SqlUtil.translateCharacterSetName(CharMatcher.anyOf("\"`[]").trimFrom(name.image))
        == null) {
      throw new SqlTextException("Unknown character set " + name.image, position(name));
    }
  }

  private List<Token> withoutNotes(List<Token> all) {
    List<Token> kept = new ArrayList<>();
    Token keyword = null;
    boolean hasPlus = sql.indexOf('+') >= 0;
    for (int i = 0; i < all.size(); i++) {
      Token token = all.get(i);
      if (hasPlus) {
        readComments(i == 0 ? 0 : end(all.get(i - 1)), token, keyword);
      }
      int hintEnd = keyword != null || token.kind == HINT_BEG ? readHint(all, i, keyword) : -1;
      if (hintEnd >= i) {
        i = hintEnd;
        continue;
      }
      if (token.kind == JOIN) {
        takeSemi(kept, token);
      }
      if (token.kind == SELECT || token.kind == JOIN) {
        keyword = token;
      } else if (token.kind != DISTINCT && token.kind != ALL) {
        keyword = null;
      }
      kept.add(token);
    }
    return kept;
  }

  /** Leaves LEFT JOIN of LEFT SEMI JOIN, and likewise for RIGHT and ANTI. */
  private void takeSemi(List<Token> before, Token join) {
    int last = before.size() - 1;
    if (last > 0 && List.of(LEFT, RIGHT).contains(before.get(last - 1).kind)) {
      boolean isSemi = Tokens.isWord(before.get(last), "SEMI");
      if (isSemi || Tokens.isWord(before.get(last), "ANTI")) {
        before.remove(last);
        semiJoinsByKeywordOffset.put(
            start(join), isSemi ? JoinType.LEFT_SEMI_JOIN : JoinType.LEFT_ANTI_JOIN);
      }
    }
  }

  /** Takes the hint that starts at token {@code i}, if any, and returns its last token, or -1. */
  private int readHint(List<Token> all, int i, @Nullable Token keyword) {
    Token token = all.get(i);
    if (keyword != null
        && keyword.kind == SELECT
        && token.kind == IDENTIFIER
        && HintText.isStraightJoin(token.image)
        && !List.of(FROM, COMMA, DOT, AS, EOF).contains(all.get(i + 1).kind)) {
      note(HintText.parse(token.image, position(token)), keyword);
      return i;
    }
    if (token.kind != HINT_BEG && (token.kind != LBRACKET || keyword == null)) {
      return -1;
    }
    int closer = token.kind == HINT_BEG ? COMMENT_END : RBRACKET;
    for (int last = i + 1; last < all.size(); last++) {
      if (all.get(last).kind == closer) {
        List<SqlHint> hints =
            HintText.parse(sql.substring(end(token), start(all.get(last))), position(token));
        // Calcite's grammar takes a host's own hints after a table's name.
        if (keyword == null && hints.stream().noneMatch(HintText::isKnown)) {
          return -1;
        }
        note(hints, keyword);
        return last;
      }
    }
    return -1;
  }

  /** The lexer skips comments, so they are read from the text between two tokens. */
  private void readComments(int from, Token next, @Nullable Token keyword) {
    int to = next.kind == EOF ? sql.length() : start(next);
    if (to - from < "--+H".length() || sql.substring(from, to).indexOf('+') < 0) {
      return;
    }
    Matcher comment = COMMENT.matcher(sql).region(from, to);
    while (comment.find()) {
      Matcher hint = HINT_COMMENT.matcher(comment.group(comment.group(1) == null ? 2 : 1));
      if (hint.matches()) {
        note(HintText.parse(hint.group(1), position(comment.start())), keyword);
      }
    }
  }

  private void note(List<SqlHint> hints, @Nullable Token keyword) {
    if (keyword == null) {
      hints.stream().filter(HintText::isKnown).forEach(misplaced::add);
    } else {
      hintsByKeywordOffset.computeIfAbsent(start(keyword), key -> new ArrayList<>()).addAll(hints);
    }
  }

  static SqlParserPos position(Token token) {
    return new SqlParserPos(token.beginLine, token.beginColumn, token.endLine, token.endColumn);
  }

  private SqlParserPos position(int offset) {
    int line = lineStarts.length;
    while (lineStarts[line - 1] > offset) {
      line--;
    }
    return new SqlParserPos(line, offset - lineStarts[line - 1] + 1);
  }

  private int start(Token token) {
    return offset(token.beginLine, token.beginColumn);
  }

  private int end(Token token) {
    return offset(token.endLine, token.endColumn) + 1;
  }

  private int offset(int line, int column) {
    return lineStarts[line - 1] + column - 1;
  }
}
