package dev.dovetail.planner.physical;

/**
 * One equality between a probe column and a build column. Both hold their values alike: the same
 * type, decimal scale included, though lengths, precisions and nullability may differ.
 */
public record JoinKey(int probe, int build, Nulls nulls) {
  /** What a NULL on either side means. */
  public enum Nulls {
    /** No match, as for {@code =}. */
    NEVER_MATCH,
    /** A match with another NULL, as for IS NOT DISTINCT FROM. */
    MATCH,
    /** Unknown, as for IN. Only null-aware anti joins and mark joins have such keys. */
    UNKNOWN
  }
}
