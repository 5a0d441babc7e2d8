package dev.dovetail.benchmark;

import com.google.common.collect.Streams;
import com.google.common.io.Files;
import com.google.common.reflect.Reflection;
import dev.dovetail.exec.memory.MemoryBudget;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/**
 * What queries hold on the whole cluster at one moment.
 *
 * @param blocks broadcast pieces and kept partitions, in any process
 */
record Holdings(long jobs, long shuffleFiles, long blocks, long scratchFiles) {
  static final Holdings NONE = new Holdings(0, 0, 0, 0);

  /** Spark broadcasts each stage's code too, which is smaller, and frees that in its own time. */
  private static final long MIN_BROADCAST_BYTES = 64 << 10;

  static Holdings of(Hosts hosts) {
    Reflected spark = Hosts.spark();
    Reflected master = spark.call("env").call("blockManager").call("master");
    return new Holdings(
        ((int[]) spark.call("statusTracker").call("getActiveJobIds").value()).length,
        hosts.workers().stream()
            .map(worker -> hosts.folder().resolve(worker).toFile())
            .flatMap(disk -> Streams.stream(Files.fileTraverser().depthFirstPreOrder(disk)))
            .filter(file -> file.getName().contains("shuffle_"))
            .count(),
        master.call("getStorageStatus").elements().stream().mapToLong(Holdings::blocks).sum(),
        ProcessHandle.allProcesses().mapToLong(Holdings::scratchFiles).sum());
  }

  private static long blocks(Reflected manager) {
    long count = 0;
    Reflected blocks = manager.call("blocks").call("toList");
    for (; !(Boolean) blocks.call("isEmpty").value(); blocks = blocks.call("tail")) {
      Reflected status = blocks.call("head").call("_2");
      long bytes = (Long) status.call("memSize").value() + (Long) status.call("diskSize").value();
      boolean isBroadcast = (Boolean) blocks.call("head").call("_1").call("isBroadcast").value();
      count += !isBroadcast || bytes >= MIN_BROADCAST_BYTES ? 1 : 0;
    }
    return count;
  }

  /** A scratch file has no name in any folder, so it is found among a process's open files. */
  private static long scratchFiles(ProcessHandle process) {
    File[] open = new File("/proc/" + process.pid(), "fd").listFiles();
    return open == null ? 0 : Arrays.stream(open).filter(Holdings::isScratch).count();
  }

  private static boolean isScratch(File descriptor) {
    try {
      return java.nio.file.Files.readSymbolicLink(descriptor.toPath())
          .toString()
          .contains(".spill");
    } catch (IOException closed) {
      return false;
    }
  }

  /**
   * The bytes reserved in the memory budget of the driver and of each executor that takes a task.
   */
  static Map<Long, Long> reservedBytesByProcess(Hosts hosts) {
    int tasks = 4 * hosts.workers().size();
    Object function =
        Reflection.newProxy(Reflected.type("api.java.function.Function"), new Asker());
    Reflected rdd = Hosts.spark().call("parallelize", Collections.nCopies(tasks, 0), tasks);
    Map<Long, Long> byProcess = new HashMap<>();
    byProcess.put(ProcessHandle.current().pid(), MemoryBudget.ofJvm().usedBytes());
    for (Reflected answer : rdd.call("map", function).call("collect").elements()) {
      long[] processAndBytes = (long[]) answer.value();
      byProcess.put(processAndBytes[0], processAndBytes[1]);
    }
    return byProcess;
  }

  /** The task that reads an executor's budget. */
  private record Asker() implements InvocationHandler, Serializable {
    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments)
        throws ReflectiveOperationException {
      return method.getDeclaringClass() == Object.class
          ? method.invoke(this, arguments)
          : new long[] {ProcessHandle.current().pid(), MemoryBudget.ofJvm().usedBytes()};
    }
  }
}
