package dev.dovetail.exec.window;

import com.google.common.primitives.Ints;
import dev.dovetail.exec.aggregate.Aggregation;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.Selections;
import dev.dovetail.exec.batch.Vector;
import dev.dovetail.exec.flow.Context;
import java.util.ArrayList;
import java.util.List;

/**
 * An aggregate whose states can be merged, over any ranges of rows (Leis et al., "Efficient
 * Processing of Window Functions in Analytical SQL Queries", 2015).
 *
 * <p>Level 0 is the rows, and each entry of the next level is the state of eight entries. A range
 * is the few entries at its two ends, and a range of the next level for its middle. Unlike the
 * paper's tree, this one answers a batch of ranges at once. Neighbouring frames mostly share their
 * middle, so a frame of any width costs about eight additions. A level is built when a range first
 * needs it, and spills as the rows do.
 */
final class SegmentTree implements FrameAggregate {
  private static final int FANOUT = 8;

  private final Context context;
  private final Aggregation.Signature function;
  private final int[] arguments;
  private final int filter;
  private final List<PagedRows> levels = new ArrayList<>();

  // Entries of one page, and the group that each is to be added to.
  private final int[] positions;
  private final int[] groups;

  SegmentTree(
      Context context, Aggregation.Signature function, WindowFunction call, PagedRows rows) {
    this.context = context;
    this.function = function;
    this.arguments = Ints.toArray(call.arguments());
    this.filter = call.filter();
    this.positions = new int[(int) Math.min(2 * Batch.TARGET_ROWS, FANOUT * rows.size())];
    this.groups = new int[positions.length];
    levels.add(rows);
  }

  @Override
  public Vector over(List<Ranges> parts) {
    Aggregation frames = new Aggregation(function, parts.get(0).size());
    parts.forEach(part -> addRanges(frames, 0, part));
    return frames.results();
  }

  /** Adds range i of a level to group i. */
  private void addRanges(Aggregation into, int level, Ranges ranges) {
    int size = ranges.size();
    Ranges lefts = new Ranges(ranges.starts(), ranges.ends().clone());
    Ranges rights = new Ranges(ranges.ends().clone(), ranges.ends());
    Ranges middles = Ranges.allocate(size);
    int[] middleOf = new int[size];
    int[] owners = new int[size];
    int distinct = 0;
    int count = 0;
    for (int i = 0; i < size; i++) {
      long from = (ranges.starts()[i] + FANOUT - 1) / FANOUT;
      long to = ranges.ends()[i] / FANOUT;
      if (to - from > 1) {
        lefts.ends()[i] = from * FANOUT;
        rights.starts()[i] = to * FANOUT;
        middles.set(distinct, from, to);
        distinct += distinct > 0 && middles.same(distinct, middles, distinct - 1) ? 0 : 1;
        middleOf[count] = distinct - 1;
        owners[count++] = i;
      }
    }
    addEntries(into, level, lefts);
    if (count > 0) {
      Aggregation shared = new Aggregation(function, distinct);
      addRanges(shared, level + 1, middles.select(Selections.orAll(null, distinct), distinct));
      into.merge(shared.states(), middleOf, owners, count);
      addEntries(into, level, rights);
    }
  }

  private void addEntries(Aggregation into, int level, Ranges ranges) {
    PagedRows.Cursor cursor = level(level).cursor();
    int condition = level == 0 ? filter : -1;
    int count = 0;
    for (int i = 0; i < ranges.size(); i++) {
      for (long entry = ranges.starts()[i]; entry < ranges.ends()[i]; entry++) {
        if (count == positions.length || !cursor.holds(entry)) {
          flush(into, level, cursor.batch(), count);
          count = 0;
        }
        positions[count] = cursor.seek(entry);
        groups[count] = i;
        count += CountedRows.passes(cursor.batch(), condition, positions[count]) ? 1 : 0;
      }
    }
    flush(into, level, cursor.batch(), count);
  }

  private void flush(Aggregation into, int level, Batch page, int count) {
    if (count > 0 && level == 0) {
      into.add(page.columns(arguments), positions, groups, count);
    } else if (count > 0) {
      into.merge(page, positions, groups, count);
    }
  }

  private PagedRows level(int level) {
    if (level == levels.size()) {
      PagedRows below = levels.get(level - 1);
      PagedRows built = new PagedRows(context);
      // A state is about as wide as an entry below, so the pages come out about as large.
      for (int page = 0; page < below.pageCount(); page += FANOUT) {
        long first = built.size();
        long end = below.start(Math.min(page + FANOUT, below.pageCount())) / FANOUT;
        Ranges blocks = Ranges.allocate((int) (end - first));
        for (int i = 0; i < blocks.size(); i++) {
          blocks.set(i, (first + i) * FANOUT, (first + i + 1) * FANOUT);
        }
        Aggregation states = new Aggregation(function, blocks.size());
        addEntries(states, level - 1, blocks);
        built.append(states.states());
      }
      levels.add(built);
    }
    return levels.get(level);
  }
}
