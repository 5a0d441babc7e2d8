package dev.dovetail.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A piece of a query, as a tree that can be printed for either engine and made smaller.
 *
 * @param role pieces of one role can stand in for each other; null if none can
 * @param template the text, in which {@code {0}} is the first child
 * @param referenceTemplate the same for the reference engine
 * @param simplest the text that may replace this piece; null if there is none
 */
record Sql(
    Object role, String template, String referenceTemplate, List<Sql> children, String simplest) {
  private static final Pattern CHILD = Pattern.compile("\\{(\\d+)}");

  static Sql text(String template, Sql... children) {
    return new Sql(null, template, template, List.of(children), null);
  }

  static Sql value(Type type, String template, Sql... children) {
    return new Sql(type, template, template, List.of(children), type.simplest());
  }

  /** A clause that a query can do without. */
  static Sql optional(String template, Sql... children) {
    return new Sql(null, template, template, List.of(children), "");
  }

  static Sql list(String separator, List<Sql> items) {
    String template =
        IntStream.range(0, items.size())
            .mapToObj(i -> "{" + i + "}")
            .collect(Collectors.joining(separator));
    return new Sql(null, template, template, items, null);
  }

  Sql withRole(Object newRole) {
    return new Sql(newRole, template, referenceTemplate, children, simplest);
  }

  Sql withReference(String newTemplate) {
    return new Sql(role, template, newTemplate, children, simplest);
  }

  String forDovetail() {
    return print(template, Sql::forDovetail);
  }

  String forReference() {
    return print(referenceTemplate, Sql::forReference);
  }

  private String print(String text, Function<Sql, String> printer) {
    return children.isEmpty()
        ? text
        : CHILD
            .matcher(text)
            .replaceAll(
                match ->
                    Matcher.quoteReplacement(
                        printer.apply(children.get(Integer.parseInt(match.group(1))))));
  }

  /** Every tree that is one step smaller, the largest steps first. Not all are valid SQL. */
  List<Sql> smaller() {
    List<Sql> candidates = new ArrayList<>();
    if (simplest != null && !simplest.equals(template)) {
      candidates.add(new Sql(role, simplest, simplest, List.of(), simplest));
    }
    if (role != null) {
      children.forEach(child -> child.addNearest(role, candidates));
    }
    for (int i = 0; i < children.size(); i++) {
      for (Sql child : children.get(i).smaller()) {
        List<Sql> replaced = new ArrayList<>(children);
        replaced.set(i, child);
        candidates.add(new Sql(role, template, referenceTemplate, replaced, simplest));
      }
    }
    return candidates;
  }

  private void addNearest(Object wanted, List<Sql> found) {
    if (wanted.equals(role)) {
      found.add(this);
    } else {
      children.forEach(child -> child.addNearest(wanted, found));
    }
  }
}
