package dev.dovetail.differential;

/** The classes of values that a generated query may compare with each other. */
enum Type {
  /** Small integers, safe in any generated arithmetic. */
  INTEGER("1"),
  /** Numbers of any type and size. */
  NUMBER("1"),
  TEXT("'a'"),
  /** Dates and timestamps. */
  TIME("DATE '2026-01-01'"),
  BOOLEAN("TRUE");

  private final String simplest;

  Type(String simplest) {
    this.simplest = simplest;
  }

  String simplest() {
    return simplest;
  }

  boolean accepts(Type other) {
    return this == other || (this == NUMBER && other == INTEGER);
  }
}
