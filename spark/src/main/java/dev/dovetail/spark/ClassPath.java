package dev.dovetail.spark;

import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Collectors;
import org.apache.spark.util.Utils;

/** The program's class path, which holds our operators and the user's functions, for executors. */
record ClassPath(List<Path> entries) {
  static ClassPath ofThisProgram() {
    return parse(System.getProperty("java.class.path"));
  }

  static ClassPath parse(String text) {
    return new ClassPath(
        Splitter.on(File.pathSeparator)
            .omitEmptyStrings()
            .splitToStream(text)
            .map(entry -> Path.of(entry).toAbsolutePath().normalize())
            .distinct()
            .toList());
  }

  /** The value of {@code spark.jars} that gives executors what {@code theirs} lacks. */
  String jarsBeyond(ClassPath theirs) {
    Path copies = Utils.createTempDir().toPath();
    return entries.stream()
        .filter(entry -> !theirs.entries.contains(entry) && Files.exists(entry))
        .map(entry -> asJar(entry, copies.resolve("dovetail-" + entries.indexOf(entry) + ".jar")))
        .map(jar -> jar.toUri().toString().replace(",", "%2C"))
        .collect(Collectors.joining(","));
  }

  /**
   * Spark sends no folder, and knows a jar by its name alone. Of a folder only classes and service
   * lists are sent, since it may be the working directory, with data or secrets in it.
   */
  private static Path asJar(Path entry, Path jar) {
    try {
      if (!Files.isDirectory(entry)) {
        return Files.copy(entry, jar);
      }
      try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
        for (Path file : MoreFiles.fileTraverser().depthFirstPreOrder(entry)) {
          String name = entry.relativize(file).toString().replace(File.separatorChar, '/');
          if (name.endsWith(".class") || name.startsWith("META-INF/services/")) {
            out.putNextEntry(new JarEntry(name));
            Files.copy(file, out);
          }
        }
      }
      return jar;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot pack " + entry + " for Spark's executors", e);
    }
  }

  @Override
  public String toString() {
    return entries.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
  }
}
