package dev.dovetail.spark;

import dev.dovetail.exec.profile.FilterProfile;
import dev.dovetail.exec.profile.NodeProfile;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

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

  /** Adds a stage's counts, by partition. A node's peak memory is that of its largest task. */
  static void addAll(List<List<NodeCounts>> tasks, List<NodeProfile> profiles) {
    int[] finishedTasks = new int[profiles.size()];
    for (int partition = 0; partition < tasks.size(); partition++) {
      for (NodeCounts counts : tasks.get(partition)) {
        NodeProfile profile = profiles.get(counts.node);
        counts.addTo(profile, partition % profile.executors());
        if (counts.finished && ++finishedTasks[counts.node] == tasks.size()) {
          profile.finish();
        }
      }
    }
  }

  private void addTo(NodeProfile profile, int executor) {
    profile.addRows(executor, rows);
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
