package dev.dovetail.exec;

import dev.dovetail.exec.exchange.LocalExchanges;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Exchanges;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.table.FileOutput;
import dev.dovetail.planner.options.Options;
import java.util.OptionalLong;
import java.util.ServiceLoader;

/** Where a plan's executors are: all in this process, or on a cluster. */
public interface Backend extends AutoCloseable {
  /** Every executor in this process. */
  Backend LOCAL =
      (plan, options) ->
          new Binding(
              plan.root(),
              new LocalExchanges(plan.fragments()),
              (files, context) -> OptionalLong.empty());

  /** The fragment that this process runs for the result, and where its exchanges get their rows. */
  record Binding(Operator root, Exchanges exchanges, Writer writer) {}

  /** Has other processes write a plan's result, in place of running its root here. */
  interface Writer {
    /** Returns how many rows were written; or nothing, having done nothing, if they cannot. */
    OptionalLong write(FileOutput files, Context context);
  }

  /** Reaches a cluster. It is found with {@link ServiceLoader}. */
  interface Connector {
    Backend connect(String master);
  }

  /** Prepares one run, without starting any work. */
  Binding bind(CompiledPlan plan, Options options);

  /** How many executors to plan for, unless the user says. */
  default int executors() {
    return 1;
  }

  @Override
  default void close() {}

  /** Connects to the Spark cluster of a master URL. */
  static Backend spark(String master) {
    return ServiceLoader.load(Connector.class, Backend.class.getClassLoader())
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "spark_master is set, but dev.dovetail:spark is not on the class path."
                        + " In the shell, start with ./dovetail --spark MASTER."))
        .connect(master);
  }
}
