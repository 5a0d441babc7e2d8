package dev.dovetail.connector.file;

import dev.dovetail.exec.batch.DataException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** A pattern of paths below a folder. What lies inside a matching folder matches too. */
final class Glob {
  private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

  /** One for each name of the pattern; null for {@code **}, which is any number of names. */
  private final List<@Nullable PathMatcher> steps = new ArrayList<>();

  /** Takes a relative path. The empty one matches everything. */
  Glob(Path pattern) {
    for (Path name : pattern) {
      String text = name.toString();
      try {
        steps.add(
            text.isEmpty() || text.equals("**")
                ? null
                : name.getFileSystem().getPathMatcher("glob:" + text));
      } catch (PatternSyntaxException e) {
        throw new DataException(
            "The pattern " + text + " in a LOCATION is wrong: " + e.getDescription(), e);
      }
    }
  }

  static boolean hasWildcard(Path path) {
    return WILDCARD.matcher(path.toString()).find();
  }

  /** Returns how many of the steps the empty path can have taken. */
  BitSet start() {
    BitSet taken = new BitSet();
    take(taken, 0);
    return taken;
  }

  /** Returns the same for a path that is one name longer: none, if nothing inside it can match. */
  BitSet after(BitSet taken, Path name) {
    BitSet next = new BitSet();
    for (int count = taken.nextSetBit(0); count >= 0; count = taken.nextSetBit(count + 1)) {
      PathMatcher step = count == steps.size() ? null : steps.get(count);
      if (step == null || step.matches(name)) {
        take(next, step == null ? count : count + 1);
      }
    }
    return next;
  }

  boolean matches(BitSet taken) {
    return taken.get(steps.size());
  }

  private void take(BitSet taken, int count) {
    taken.set(count);
    if (count < steps.size() && steps.get(count) == null) {
      take(taken, count + 1);
    }
  }
}
