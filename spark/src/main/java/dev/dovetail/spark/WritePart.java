package dev.dovetail.spark;

import static java.util.Objects.requireNonNull;

import dev.dovetail.exec.batch.Batch;
import dev.dovetail.exec.batch.BatchBuilder;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.flow.BatchStream;
import dev.dovetail.exec.flow.Context;
import dev.dovetail.exec.flow.Flow;
import dev.dovetail.exec.flow.Operator;
import dev.dovetail.exec.operator.Values;
import dev.dovetail.exec.table.FileOutput;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes one task's rows as a part of a folder or a file, and puts out one row that describes the
 * part.
 */
record WritePart(int node, Operator input, FileOutput.PartWriter writer) implements Operator {
  private static final List<ColumnType> TYPES =
      List.of(ColumnType.VARCHAR, ColumnType.BIGINT, ColumnType.VARCHAR);

  /** The parts that some rows of this operator describe. */
  static List<FileOutput.Part> parts(Iterator<Batch> batches) {
    List<FileOutput.Part> parts = new ArrayList<>();
    while (batches.hasNext()) {
      Batch batch = batches.next();
      for (int i = 0; i < batch.size(); i++) {
        @Nullable Object[] row = batch.row(i, TYPES);
        parts.add(
            new FileOutput.Part(
                (String) requireNonNull(row[0]), (Long) requireNonNull(row[1]), (String) row[2]));
      }
    }
    return parts;
  }

  @Override
  public List<ColumnType> types() {
    return TYPES;
  }

  @Override
  public Flow start(Context outer) {
    return outer.inOwnScope(
        context -> {
          FileOutput.Part part;
          try (BatchStream rows = new BatchStream(context, input)) {
            part =
                writer.write(
                    rows,
                    context.data().getTypeFactory(),
                    context.reserve(),
                    context.tasks(Long.MAX_VALUE));
          }
          BatchBuilder row = new BatchBuilder(TYPES, 1);
          row.appendRow(new @Nullable Object[] {part.place(), part.rows(), part.warning()});
          return Values.of(node, TYPES, row.build()).start(context);
        });
  }
}
