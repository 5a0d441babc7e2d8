package dev.dovetail.exec;

import dev.dovetail.exec.spill.Scratch;
import dev.dovetail.planner.options.Options;
import dev.dovetail.planner.physical.PhysicalNode;
import java.nio.file.Path;
import org.apache.calcite.DataContext;
import org.jspecify.annotations.Nullable;

/** Runs physical plans for any number of executors, in this JVM or on a {@link Backend}. */
public final class Executor {
  private Executor() {}

  /**
   * Prepares one run of a plan. Nothing is read until its rows are.
   *
   * @param data gives the values of parameters, and is handed to tables
   * @param options those that the plan was made with
   * @param scratchDir where to spill, or null for the system's temporary folder
   */
  public static QueryRun start(
      PhysicalNode root, DataContext data, Options options, @Nullable Path scratchDir) {
    return start(root, data, options, scratchDir, Backend.LOCAL);
  }

  /** Prepares one run of a plan whose executors are a back end's. */
  public static QueryRun start(
      PhysicalNode root,
      DataContext data,
      Options options,
      @Nullable Path scratchDir,
      Backend backend) {
    return new QueryRun(root, data, options, scratch(options, scratchDir), backend, () -> false);
  }

  static Scratch scratch(Options options, @Nullable Path folder) {
    return Scratch.in(folder, options.scratchLimit().orElse(Long.MAX_VALUE));
  }
}
