package dev.dovetail.planner.sql;

import dev.dovetail.collect.Each;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;
import org.apache.calcite.sql.parser.impl.Token;

/**
 * Puts parentheses into long chains of AND or OR. Calcite's parser takes time quadratic in the
 * length of a chain, and recurses once for each of its terms.
 *
 * <p>In groups of two, {@code a OR b OR c OR d} would become {@code a OR (b OR c) OR d}. A group
 * runs from one connective to a later one, so there is no need to know where the chain starts or
 * ends, only which connectives belong to one chain.
 */
final class LongChains implements SqlParserImplConstants {
  private static final int TERMS_PER_GROUP = 32;

  /** One of these stands between any two expressions within the same brackets. */
  private static final Set<Integer> BEFORE_EXPRESSION =
      Set.of(
          SELECT,
          COMMA,
          WHERE,
          HAVING,
          QUALIFY,
          ON,
          BY,
          WHEN,
          THEN,
          ELSE,
          AS,
          SET,
          MATCH_CONDITION,
          LAMBDA,
          SEMICOLON);

  /** The positions of the connectives so far, in one pair of brackets or one CASE. */
  private static final class Level {
    final List<Integer> ands = new ArrayList<>();
    final List<Integer> ors = new ArrayList<>();
    int openBetweens;
  }

  private final int[] closingBefore;
  private final int[] openingAfter;

  private LongChains(int tokenCount) {
    closingBefore = new int[tokenCount];
    openingAfter = new int[tokenCount];
  }

  static List<Token> group(List<Token> tokens) {
    if (Each.filter(tokens, token -> token.kind == AND || token.kind == OR).size()
        <= TERMS_PER_GROUP) {
      return tokens;
    }
    LongChains chains = new LongChains(tokens.size());
    chains.find(tokens);
    List<Token> grouped = new ArrayList<>();
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      for (int added = 0; added < chains.closingBefore[i]; added++) {
        grouped.addAll(Tokens.synthetic(token, RPAREN));
      }
      grouped.add(token);
      for (int added = 0; added < chains.openingAfter[i]; added++) {
        grouped.addAll(Tokens.synthetic(token, LPAREN));
      }
    }
    return grouped;
  }

  private void find(List<Token> tokens) {
    Deque<Level> levels = new ArrayDeque<>(List.of(new Level()));
    for (int i = 0; i < tokens.size(); i++) {
      Level level = levels.getFirst();
      int kind = tokens.get(i).kind;
      int nesting = Tokens.nesting(tokens.get(i));
      if (nesting > 0) {
        levels.push(new Level());
      } else if (nesting < 0) {
        endChains(levels.size() > 1 ? levels.pop() : level);
      }
      switch (kind) {
        case BETWEEN -> level.openBetweens++;
        case AND -> {
          if (level.openBetweens > 0) {
            level.openBetweens--;
          } else {
            level.ands.add(i);
          }
        }
        case OR -> {
          endChain(level.ands);
          level.ors.add(i);
        }
        default -> {
          if (kind == EOF || BEFORE_EXPRESSION.contains(kind)) {
            endChains(level);
          }
        }
      }
    }
  }

  private void endChains(Level level) {
    endChain(level.ands);
    endChain(level.ors);
  }

  /** Groups the terms, then the groups, until few are left. */
  private void endChain(List<Integer> connectives) {
    for (int span = TERMS_PER_GROUP; span < connectives.size(); span *= TERMS_PER_GROUP) {
      for (int first = 0; first + span < connectives.size(); first += span) {
        openingAfter[connectives.get(first)]++;
        closingBefore[connectives.get(first + span)]++;
      }
    }
    connectives.clear();
  }
}
