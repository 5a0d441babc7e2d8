package dev.dovetail.exec.loop;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.cancel.RunContext;
import dev.dovetail.exec.flow.BatchStream;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Exchanges;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Pipeline;
import dev.dovetail.exec.flow.Query;
import dev.dovetail.exec.flow.Scope;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.operator.Spool;
import dev.dovetail.exec.operator.StoredInput;
import dev.dovetail.exec.profile.NodeProfile;
import dev.dovetail.exec.spill.Chunk;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The plan inside a loop. It is made of the usual operators, for one executor, and each run shares
 * the query's threads, memory and scratch files. What differs between runs reaches it as variables:
 * the values of an outer row as parameters, and rows as an {@link Input}.
 */
public record Body(
    Operator root, Exchanges exchanges, List<Source> sources, List<NodeProfile> profiles) {
  /**
   * Reads rows that the loop keeps.
   *
   * @param index that of the loop's own input; for a recursion, 0 is the previous round
   * @param ordered whether the rows must keep their order
   */
  public record Input(int index, boolean ordered) implements Source {
    static String variable(int index) {
      return "dovetail.input." + index;
    }

    @Override
    @SuppressWarnings("unchecked") // The loops bind nothing else to these variables.
    public Flow start(Context context, List<Operator> inputs, List<FilterUse> filters) {
      return Flow.of(
          () -> {
            List<Chunk> chunks =
                ((Supplier<List<Chunk>>) requireNonNull(context.data().get(variable(index)))).get();
            Pipeline rows = Pipeline.of(context, chunks.size(), i -> chunks.get(i).read());
            boolean small = context.threadsFor(Chunk.rows(chunks)) == 1;
            return ordered || small ? new Pipeline(1, rows::enumerator) : rows;
          });
    }
  }

  /** Variables for a loop's inputs but the first, each of which runs once at most. */
  static Map<String, @Nullable Object> store(Context context, List<Operator> inputs) {
    Map<String, @Nullable Object> variables = new HashMap<>();
    for (int i = 1; i < inputs.size(); i++) {
      variables.put(Input.variable(i), new StoredInput(context, inputs.get(i)));
    }
    return variables;
  }

  /** Starts a run, which stops with the loop's scope and must be closed. */
  Run start(Context loop, Map<String, @Nullable Object> variables) {
    Query outer = loop.query();
    Query query =
        new Query(
            new RunContext(outer.data(), variables),
            outer.threads(),
            1,
            outer.memory(),
            outer.scratch(),
            exchanges,
            sources.stream()
                .map(source -> source instanceof Spool spool ? spool.copy() : source)
                .toList(),
            profiles,
            new ConcurrentHashMap<>(),
            outer.scannedRows());
    // To its operators a run is a whole query: what they keep for the query is freed with it.
    Scope scope =
        new Scope(
            () -> {
              loop.check();
              return false;
            },
            loop.scope().parallelTime());
    return new Run(scope, new BatchStream(new Context(query, scope), root));
  }

  /** The batches of one run. */
  record Run(Scope scope, BatchStream batches) implements AutoCloseable {
    /** The next batch, which has rows, or null at the end. */
    @Nullable Batch next() {
      return batches.moveNext() ? batches.current() : null;
    }

    @Override
    public void close() {
      try (scope) {
        batches.close();
      }
    }
  }
}
