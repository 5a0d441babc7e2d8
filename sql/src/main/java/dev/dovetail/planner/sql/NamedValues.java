package dev.dovetail.planner.sql;

import static dev.dovetail.planner.sql.Tokens.partner;
import static dev.dovetail.planner.sql.Tokens.synthetic;

import com.google.common.collect.Lists;
import dev.dovetail.planner.options.Options.Dialect;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;
import org.apache.calcite.sql.parser.impl.Token;

/**
 * Impala's VALUES, whose first row names the columns: {@code VALUES (1 AS a), (2)} becomes {@code
 * SELECT * FROM (VALUES (1), (2)) AS v (a)}.
 *
 * <p>Impala also allows parentheses around all the rows. Without names, and outside its dialect,
 * {@code VALUES ((1), (2))} stays one row.
 */
final class NamedValues implements SqlParserImplConstants {
  private static final BitSet NEVER_NAMES = Tokens.keywords("END FALSE JSON NULL TRUE UNKNOWN");

  private final List<Token> tokens;

  /** The tokens from {@code first} to {@code last} of one item between parentheses. */
  private record Item(int first, int last) {}

  private NamedValues(List<Token> tokens) {
    this.tokens = tokens;
  }

  static List<Token> rewrite(List<Token> written, Dialect dialect) {
    NamedValues values = new NamedValues(new ArrayList<>(written));
    for (int i = written.size() - 2; i >= 0; i--) {
      if (written.get(i).kind == VALUES && values.isRow(i + 1)) {
        values.unwrap(i + 1, dialect);
        values.name(i);
      }
    }
    return values.tokens;
  }

  private boolean isRow(int open) {
    return tokens.get(open).kind == LPAREN
        && partner(tokens, open) > open + 1
        && tokens.get(open + 1).kind != SELECT
        && tokens.get(open + 1).kind != WITH;
  }

  private List<Item> items(int open) {
    List<Item> items = new ArrayList<>();
    int close = partner(tokens, open);
    int first = open + 1;
    for (int i = first; i <= close; i++) {
      if (i == close || tokens.get(i).kind == COMMA) {
        items.add(new Item(first, i - 1));
        first = i + 1;
      } else if (Tokens.nesting(tokens.get(i)) > 0) {
        i = partner(tokens, i);
      }
    }
    return items;
  }

  private void unwrap(int open, Dialect dialect) {
    int close = partner(tokens, open);
    if (tokens.get(close + 1).kind != COMMA
        && items(open).stream()
            .allMatch(row -> isRow(row.first) && partner(tokens, row.first) == row.last)
        && (dialect == Dialect.IMPALA || items(open + 1).stream().anyMatch(this::isNamed))) {
      tokens.remove(close);
      tokens.remove(open);
    }
  }

  private boolean isNamed(Item value) {
    if (value.last <= value.first) {
      return false;
    }
    Token last = tokens.get(value.last);
    Token before = tokens.get(value.last - 1);
    return Tokens.isNameLike(last)
        && (before.kind == AS
            || (Tokens.endsOperand(before)
                && before.kind != JSON
                && !Tokens.isIntervalUnit(last)
                && !NEVER_NAMES.get(last.kind)));
  }

  private void name(int keyword) {
    List<Item> firstRow = items(keyword + 1);
    if (firstRow.stream().noneMatch(this::isNamed)) {
      return;
    }
    Token at = tokens.get(keyword);
    List<Token> alias = synthetic(at, RPAREN, AS);
    alias.add(synthetic(at, IDENTIFIER, "$values"));
    for (int i = 0; i < firstRow.size(); i++) {
      Item value = firstRow.get(i);
      alias.addAll(synthetic(at, i == 0 ? LPAREN : COMMA));
      alias.add(isNamed(value) ? tokens.get(value.last) : synthetic(at, IDENTIFIER, "EXPR$" + i));
    }
    alias.addAll(synthetic(at, RPAREN));
    int end = keyword;
    do {
      dropNames(end + 1);
      end = partner(tokens, end + 1) + 1;
    } while (tokens.get(end).kind == COMMA && isRow(end + 1));
    tokens.addAll(end, alias);
    tokens.addAll(keyword, synthetic(at, SELECT, STAR, FROM, LPAREN));
  }

  private void dropNames(int open) {
    for (Item value : Lists.reverse(items(open))) {
      if (isNamed(value)) {
        int first = tokens.get(value.last - 1).kind == AS ? value.last - 1 : value.last;
        tokens.subList(first, value.last + 1).clear();
      }
    }
  }
}
