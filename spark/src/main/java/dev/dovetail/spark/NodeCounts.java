package dev.dovetail.spark;

import dev.dovetail.exec.profile.FilterProfile;
import dev.dovetail.exec.profile.NodeProfile;
import dev.dovetail.exec.table.Shares;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.util.Util;

/** What one node did in one task, on its way to the query's profile. */
record NodeCounts(
    int node,
    boolean finished,
    long rows,
    long nanos,
    long peakBytes,
    long spilledBytes,
    List<FilterCounts> filters)
    implements Serializable {
  /** What one runtime filter did. */
  record FilterCounts(int id, long rows, long rowGroups, boolean switchedOff)
      implements Serializable {}

  /** The counts of the nodes that ran. */
  static List<NodeCounts> of(List<NodeProfile> profiles) {
    return IntStream.range(0, profiles.size())
        .mapToObj(node -> of(node, profiles.get(node)))
        .filter(counts -> counts.finished || counts.nanos > 0 || counts.rows > 0)
        .toList();
  }

  private static NodeCounts of(int node, NodeProfile profile) {
    return new NodeCounts(
        node,
        profile.finished(),
        profile.rows(),
        profile.nanos(),
        profile.peakMemoryBytes(),
        profile.spilledBytes(),
        profile.filters().stream()
            .map(
                f ->
                    new FilterCounts(
                        f.id(), f.removedRows(), f.removedRowGroups(), f.switchedOff()))
            .toList());
  }

  /**
   * Adds the counts of one of so many tasks. A task stands for several executors if it has their
   * partitions, lest a small stage look skewed. A node's peak memory is that of its largest task.
   */
  void addTo(NodeProfile profile, int task, int tasks) {
    int executors = profile.executors();
    List<Integer> own =
        tasks < executors
            ? Shares.run(Util.range(executors), task, tasks)
            : List.of(task % executors);
    for (int i = 0; i < own.size(); i++) {
      profile.addRows(own.get(i), (rows + i) / own.size());
    }
    profile.addNanos(nanos);
    profile.addMemory(peakBytes);
    profile.addMemory(-peakBytes);
    profile.addSpilled(spilledBytes);
    for (FilterCounts counts : filters) {
      FilterProfile filter = profile.filter(counts.id);
      filter.addRemovedRows(counts.rows);
      for (long i = 0; i < counts.rowGroups; i++) {
        filter.addRemovedRowGroup(0);
      }
      if (counts.switchedOff) {
        filter.switchOff();
      }
    }
  }
}
