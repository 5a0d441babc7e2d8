package dev.dovetail.connector.csv;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.dovetail.connector.csv.RowReader.Row;
import dev.dovetail.connector.file.DataFile;
import dev.dovetail.exec.batch.DataException;
import dev.dovetail.exec.cancel.Caller;
import dev.dovetail.exec.cancel.StopCheck;
import dev.dovetail.exec.memory.LargeValues;
import dev.dovetail.exec.memory.MemoryBudget;
import dev.dovetail.exec.memory.QueryMemory;
import dev.dovetail.exec.table.Parallel;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;

/**
 * What one pass over a file found.
 *
 * @param rowCounts of the blocks that have rows, in order
 * @param columns in the file's order
 */
record Survey(DataFile file, Layout layout, Map<Block, Long> rowCounts, List<Evidence> columns) {
  /** What is found in a block holds some of its rows, so only a few are surveyed at a time. */
  private static final int BLOCKS_PER_THREAD = 4;

  private static Survey empty(DataFile file, Layout layout) {
    List<Evidence> columns = Stream.generate(Evidence::new).limit(layout.width).toList();
    return new Survey(file, layout, new LinkedHashMap<>(), columns);
  }

  /** Reads the whole file. */
  static Survey of(DataFile file, Dialect dialect, List<String> declared) {
    try {
      Layout layout = new Layout(file, dialect, declared, true);
      return of(file, layout, Block.cut(file, layout));
    } catch (IOException e) {
      throw Cell.unreadable(file, e);
    }
  }

  /** Reads some blocks in parallel. */
  static Survey of(DataFile file, Layout layout, List<Block> blocks) {
    int threads = Caller.current().threads();
    try (QueryMemory memory = MemoryBudget.ofJvm().open(Long.MAX_VALUE)) {
      DataContext counted = LargeValues.countedIn(DataContexts.EMPTY, memory, threads);
      Survey whole = empty(file, layout);
      for (List<Block> round : Lists.partition(blocks, BLOCKS_PER_THREAD * threads)) {
        List<Callable<Survey>> tasks = Lists.transform(round, block -> () -> of(block, counted));
        for (Survey part : Parallel.run(threads, tasks)) {
          Streams.forEachPair(whole.columns.stream(), part.columns.stream(), Evidence::add);
          whole.rowCounts.putAll(part.rowCounts);
        }
      }
      return whole;
    }
  }

  private static Survey of(Block block, DataContext context) {
    Survey part = empty(block.file(), block.layout());
    Runnable stopCheck = StopCheck.current();
    try (RowReader reader = new RowReader(block, column -> true, context)) {
      for (List<Row> rows = reader.nextBatch(); !rows.isEmpty(); rows = reader.nextBatch()) {
        part.rowCounts.merge(block, (long) rows.size(), Long::sum);
        for (Row row : rows) {
          stopCheck.run();
          for (int i = 0; i < part.columns.size(); i++) {
            part.columns.get(i).add(row, i, part.file, part.layout);
          }
        }
      }
      return part;
    }
  }

  /** Where the header has a name: as written, or else apart from spaces and punctuation. */
  int position(String name) {
    List<String> names = layout.names();
    int exact = Iterables.indexOf(names, name::equalsIgnoreCase);
    int position =
        exact >= 0 ? exact : Lists.transform(names, Layout::key).indexOf(Layout.key(name));
    if (position < 0) {
      String cause = "the header has no column " + name + ", only " + names;
      throw refuseHeader(cause + ". To read by position, set 'skip.header.line.count'");
    }
    return position;
  }

  DataException refuseHeader(String cause) {
    return Cell.refuse(file, layout.firstLine - 1, cause);
  }

  /**
   * Settles between a reading that fits a column and its rival. Where both fit and differ, as for
   * 03/04/2026 or 1,234, the file's other columns must show which one it uses.
   *
   * @param integers whether the column is declared to have no fractions
   */
  Reading choose(int position, String name, Reading reading, boolean integers) {
    Reading rival = reading.rival();
    Cell ambiguous = columns.get(position).fit(reading).firstAmbiguous;
    if (ambiguous == null || !columns.get(position).fitsAll(rival)) {
      return reading;
    } else if (shows(reading) != shows(rival)) {
      return shows(reading) ? reading : rival;
    } else if (reading.isDate()) {
      String remedy = "Set 'date.format' or 'timestamp.formats', such as to 'M/d/yyyy'";
      throw ambiguous.refuse(name, "is ambiguous: the day or the month may come first. " + remedy);
    }
    // Only spreadsheets that write decimal commas, and so semicolons, group digits with points.
    boolean point = ambiguous.text().contains(".");
    boolean mayGroup = point == (layout.syntax.separator() == ';');
    if (integers && mayGroup) {
      return point ? Reading.DECIMAL_COMMA : Reading.DECIMAL_POINT;
    } else if (!integers && point && !mayGroup) {
      return Reading.DECIMAL_POINT;
    }
    throw ambiguous.refuse(name, "is ambiguous: a fraction, or thousands? Set 'decimal.separator'");
  }

  /** Whether a column that nobody declared may be read so. Beside commas, "1,2" is a list. */
  boolean allows(Reading reading) {
    return reading != Reading.DECIMAL_COMMA || layout.syntax.separator() != ',';
  }

  /** Whether all of a column's values fit a reading, and seem to be meant so. */
  boolean suggests(Evidence column, Reading reading) {
    return column.fitsAll(reading) && column.suggests(reading) && allows(reading);
  }

  private boolean shows(Reading reading) {
    return columns.stream()
        .anyMatch(each -> suggests(each, reading) && !each.fitsAll(reading.rival()));
  }
}
