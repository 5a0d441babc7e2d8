package dev.dovetail.exec;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;

import com.google.common.collect.Lists;
import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.exchange.LocalExchanges;
import dev.dovetail.exec.flow.BatchStream;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Exchange;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.flow.Pipeline;
import dev.dovetail.exec.flow.Query;
import dev.dovetail.exec.flow.RowEnumerator;
import dev.dovetail.exec.flow.Scope;
import dev.dovetail.exec.flow.Source;
import dev.dovetail.exec.memory.MemoryBudget;
import dev.dovetail.exec.operator.Read;
import dev.dovetail.exec.operator.Spool;
import dev.dovetail.exec.profile.NodeProfile;
import dev.dovetail.exec.spill.Placed;
import dev.dovetail.exec.spill.Scratch;
import dev.dovetail.planner.physical.PhysicalExchange;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.DataContexts;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.rex.RexBuilder;

/** Runs operators over given rows, without a planner. */
public final class Rig {
  public static final RexBuilder REX = new RexBuilder(new JavaTypeFactoryImpl());
  public static final long UNLIMITED = Long.MAX_VALUE;
  private static final int NODES = 16;

  private final int executors;
  private final int threads;
  private final long memoryLimit;
  private final MemoryBudget budget = new MemoryBudget(1L << 32, () -> 0);
  private final Scratch scratch = Scratch.in(null, UNLIMITED);
  private final List<Operator> fragments = new ArrayList<>();
  private final List<Source> sources = new ArrayList<>();
  private final List<NodeProfile> profiles;
  private int nodes;

  public Rig(int executors, int threads, long memoryLimit) {
    this.executors = executors;
    this.threads = threads;
    this.memoryLimit = memoryLimit;
    this.profiles = Stream.generate(() -> new NodeProfile(executors)).limit(NODES).toList();
  }

  public int nextNode() {
    return nodes++;
  }

  public NodeProfile profile(Operator operator) {
    return profiles.get(operator.node());
  }

  public long spilledBytes() {
    return scratch.writtenBytes();
  }

  /** A leaf that deals batches to the executors. Every other one has a selection. */
  public Operator source(List<ColumnType> types, List<List<Object>> rows, int batchRows) {
    List<Batch> batches = new ArrayList<>();
    for (List<List<Object>> part : Lists.partition(rows, batchRows)) {
      boolean selects = batches.size() % 2 == 1;
      BatchBuilder builder = new BatchBuilder(types, part.size());
      for (List<Object> row : part) {
        if (selects) {
          builder.appendRow(rows.get(0).toArray());
        }
        builder.appendRow(row.toArray());
      }
      int[] odd = IntStream.range(0, part.size()).map(i -> 2 * i + 1).toArray();
      batches.add(selects ? builder.build().select(odd, odd.length) : builder.build());
    }
    return source(types, batches);
  }

  public Operator source(List<ColumnType> types, List<Batch> batches) {
    sources.add(
        (context, inputs, filters) ->
            Flow.of(
                () ->
                    Pipeline.of(
                        context, batches.size(), i -> new Placed(batches.get(i), i % executors))));
    return new Read(nextNode(), types, sources.size() - 1, List.of(), List.of());
  }

  /** Several readers of one run of an input. */
  public List<Operator> spool(Operator input, int readers) {
    Spool spool = new Spool();
    sources.add(spool);
    IntStream.range(0, readers).forEach(reader -> spool.addReader());
    return Stream.<Operator>generate(
            () ->
                new Read(
                    nextNode(), input.types(), sources.indexOf(spool), List.of(input), List.of()))
        .limit(readers)
        .toList();
  }

  public Operator shuffle(Operator input, List<Integer> keys, Exchange.Skew skew) {
    fragments.add(input);
    return new Exchange(
        nextNode(), input.types(), fragments.size() - 1, PhysicalExchange.Kind.HASH, keys, skew);
  }

  /** The rows in the order in which they come. Fails if memory is still held at their end. */
  public List<List<Object>> run(Operator root) {
    Query query =
        new Query(
            DataContexts.EMPTY,
            threads,
            executors,
            budget.open(memoryLimit),
            scratch,
            new LocalExchanges(fragments),
            sources,
            profiles,
            new ConcurrentHashMap<>(),
            new AtomicLong());
    List<List<Object>> rows = new ArrayList<>();
    Context context = new Context(query, new Scope(() -> false));
    try (RowEnumerator result = new RowEnumerator(new BatchStream(context, root), root.types())) {
      while (result.moveNext()) {
        rows.add(Arrays.asList(result.current()));
      }
      assertThat("bytes held at the end", budget.usedBytes(), is(0L));
    }
    return rows;
  }

  public static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }

  public static List<List<Object>> rows(int count, IntFunction<List<Object>> row) {
    return IntStream.range(0, count).mapToObj(row).toList();
  }

  /** Compares rows in any order, and shows a few of those that differ. */
  public static void assertSameRows(
      String what, List<List<Object>> actual, List<List<Object>> expected) {
    Map<List<Object>, Integer> surplus = new HashMap<>();
    actual.forEach(row -> surplus.merge(row, 1, Integer::sum));
    expected.forEach(row -> surplus.merge(row, -1, Integer::sum));
    assertThat(
        what + ": rows, with how many too many there are",
        surplus.entrySet().stream().filter(entry -> entry.getValue() != 0).limit(5).toList(),
        empty());
  }
}
