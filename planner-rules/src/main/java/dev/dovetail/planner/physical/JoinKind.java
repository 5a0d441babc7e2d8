package dev.dovetail.planner.physical;

import java.util.Optional;

/** What a join puts out. Left is the probe side, which streams; right is the build side. */
public enum JoinKind {
  INNER("INNER JOIN"),
  LEFT_OUTER("LEFT OUTER JOIN"),
  RIGHT_OUTER("RIGHT OUTER JOIN"),
  FULL_OUTER("FULL OUTER JOIN"),
  LEFT_SEMI("LEFT SEMI JOIN"),
  RIGHT_SEMI("RIGHT SEMI JOIN"),
  LEFT_ANTI("LEFT ANTI JOIN"),
  RIGHT_ANTI("RIGHT ANTI JOIN"),
  /** The probe rows whose mark, as {@link JoinCondition} defines it, is FALSE. */
  NULL_AWARE_LEFT_ANTI("NULL AWARE LEFT ANTI JOIN"),
  /** Every probe row, with its mark as one more column. */
  LEFT_MARK("LEFT MARK JOIN");

  private final String label;

  JoinKind(String label) {
    this.label = label;
  }

  /** The words for this kind in a plan. */
  public String label() {
    return label;
  }

  public boolean outputsProbe() {
    return this != RIGHT_SEMI && this != RIGHT_ANTI;
  }

  public boolean outputsBuild() {
    return switch (this) {
      case INNER, LEFT_OUTER, RIGHT_OUTER, FULL_OUTER, RIGHT_SEMI, RIGHT_ANTI -> true;
      default -> false;
    };
  }

  /** Whether a build row's fate depends on all probe rows, so that it must be on one executor. */
  public boolean tracksBuildRows() {
    return this == RIGHT_OUTER || this == FULL_OUTER || this == RIGHT_SEMI || this == RIGHT_ANTI;
  }

  /** Whether a build row without a match is put out. */
  public boolean keepsUnmatchedBuildRows() {
    return tracksBuildRows() && this != RIGHT_SEMI;
  }

  /** Whether a probe row without a match has no effect on the result. */
  public boolean dropsUnmatchedProbeRows() {
    return switch (this) {
      case INNER, LEFT_SEMI, RIGHT_SEMI, RIGHT_OUTER, RIGHT_ANTI -> true;
      default -> false;
    };
  }

  /** The same join with its sides exchanged, if there is one. */
  public Optional<JoinKind> swapped() {
    return switch (this) {
      case INNER, FULL_OUTER -> Optional.of(this);
      case LEFT_OUTER -> Optional.of(RIGHT_OUTER);
      case RIGHT_OUTER -> Optional.of(LEFT_OUTER);
      case LEFT_SEMI -> Optional.of(RIGHT_SEMI);
      case RIGHT_SEMI -> Optional.of(LEFT_SEMI);
      case LEFT_ANTI -> Optional.of(RIGHT_ANTI);
      case RIGHT_ANTI -> Optional.of(LEFT_ANTI);
      case NULL_AWARE_LEFT_ANTI, LEFT_MARK -> Optional.empty();
    };
  }
}
