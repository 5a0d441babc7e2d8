package dev.dovetail.planner.sql;

import com.google.common.io.CharStreams;
import dev.dovetail.collect.Each;
import dev.dovetail.planner.options.Options.Dialect;
import dev.dovetail.stats.CalciteVersion;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.SqlParserImplFactory;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.impl.ParseException;
import org.apache.calcite.sql.parser.impl.SqlParserImpl;
import org.apache.calcite.sql.parser.impl.Token;
import org.apache.calcite.sql.parser.impl.TokenMgrError;
import org.apache.calcite.sql.validate.SqlConformance;

/**
 * Calcite's parser, with Impala's and Trino's spellings, and hints after JOIN and SELECT.
 *
 * <p>A hint in a place where it can mean nothing is in {@code SqlParser.getWarnings()}.
 */
public final class DovetailParser extends SqlParserImpl {
  /** For {@code SqlParser.Config.withParserFactory}. */
  public static final SqlParserImplFactory FACTORY =
      reader -> new DovetailParser(read(reader), () -> {});

  private final TokenSource source;

  private DovetailParser(String sql, Runnable cancelCheck) {
    this(tokens(sql, cancelCheck));
    setOriginalSql(sql);
  }

  private DovetailParser(TokenSource source) {
    super(source);
    this.source = source;
  }

  private static TokenSource tokens(String sql, Runnable cancelCheck) {
    CalciteVersion.requireNewest("SQL front end");
    return new TokenSource(sql, cancelCheck);
  }

  /** A parser at the start of a text, for a caller that reads some of the tokens itself. */
  public static DovetailParser of(String sql, SqlParser.Config config) {
    return of(sql, config, () -> {});
  }

  /**
   * As {@link #of(String, SqlParser.Config)}, with a check that is run for each node, and stops the
   * parser by throwing.
   */
  public static DovetailParser of(String sql, SqlParser.Config config, Runnable cancelCheck) {
    DovetailParser parser = new DovetailParser(sql, cancelCheck);
    // Only SqlParser knows how to apply a configuration.
    SqlParser.create(sql, config.withParserFactory(reader -> parser));
    return parser;
  }

  private static String read(Reader reader) {
    try {
      return CharStreams.toString(reader);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The grammar asks for this at every node, also where the tokens have all been read ahead. */
  @Override
  protected SqlParserPos getPos() throws ParseException {
    source.checkCancel();
    return super.getPos();
  }

  /** Fixed at 1, which is all that {@code SqlParser} ever asks for. */
  @Override
  public void setTabSize(int tabSize) {}

  @Override
  public void setConformance(SqlConformance conformance) {
    super.setConformance(conformance);
    source.readAs(DialectConformance.dialectOf(conformance));
  }

  @Override
  public SqlNode parseSqlStmtEof() throws Exception {
    return parseWhole(super::parseSqlStmtEof);
  }

  @Override
  public SqlNode parseSqlExpressionEof() throws Exception {
    return parseWhole(super::parseSqlExpressionEof);
  }

  @Override
  public SqlNodeList parseSqlStmtList() throws Exception {
    return (SqlNodeList) parseWhole(super::parseSqlStmtList);
  }

  /** Parses a query that other words follow. */
  public SqlNode parseQuery() throws Exception {
    return parseWhole(() -> OrderedQueryOrExpr(ExprContext.ACCEPT_QUERY));
  }

  private SqlNode parseWhole(Callable<? extends SqlNode> production) throws Exception {
    LiteralRuns runs = new LiteralRuns(this, source);
    SqlNode tree = runs.parseRest(production);
    SqlNode finished = new TreeFinisher(source, runs).finish(tree);
    runs.checkRestored();
    for (SqlHint hint : source.misplacedHints()) {
      SqlParserPos pos = hint.getParserPosition();
      String message = HintText.misplaced(hint);
      warnings.add(
          new CalciteContextException(
              message,
              new IllegalArgumentException(message),
              pos.getLineNum(),
              pos.getColumnNum(),
              pos.getEndLineNum(),
              pos.getEndColumnNum()));
    }
    return finished;
  }

  /** The messages about hints that stood where they can mean nothing. */
  public List<String> hintWarnings() {
    return Each.map(source.misplacedHints(), HintText::misplaced);
  }

  /** The text from the start of one token to the end of another, as it was typed. */
  public String text(Token first, Token last) {
    return source.text(first, last);
  }

  /** The token after one that was consumed or looked at. */
  public Token after(Token earlier) {
    if (earlier.next == null) {
      earlier.next = source.getNextToken();
    }
    return earlier.next;
  }

  /** Whether a token is a word of SQL, reserved or not. */
  public static boolean isKeyword(Token token) {
    return Tokens.isKeyword(token);
  }

  /**
   * Runs a part of the grammar. A syntax error becomes one line, without the hundreds of tokens
   * that Calcite lists as expected.
   */
  public <T> T parse(Callable<T> production) {
    try {
      return production.call();
    } catch (ParseException e) {
      throw new SqlTextException(syntaxError(e.currentToken == null ? token : e.currentToken), e);
    } catch (TokenMgrError e) {
      throw new SqlTextException(String.valueOf(e.getMessage()), e);
    } catch (StackOverflowError e) {
      throw new SqlTextException("The statement is nested too deeply to be read.", e);
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new SqlTextException(String.valueOf(e.getMessage()), e);
    }
  }

  private String syntaxError(Token lastTaken) {
    Token found = after(lastTaken);
    String place =
        found.kind == EOF
            ? "Syntax error: the statement ends too early."
            : "Syntax error at line %d, column %d, at or just after \"%s\"."
                .formatted(found.beginLine, found.beginColumn, found.image);
    String quote = source.dialect() == Dialect.IMPALA ? "`" : "\"";
    return place
        + ReservedWords.meantAsName(this, lastTaken)
            .map(
                word ->
                    " %s is a reserved word: as a name it needs quotes, by default %s."
                        .formatted(word, quote + word + quote))
            .orElse("");
  }
}
