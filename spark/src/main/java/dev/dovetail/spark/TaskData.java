package dev.dovetail.spark;

import dev.dovetail.planner.sql.DovetailTypeFactory;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.linq4j.QueryProvider;
import org.apache.calcite.rel.type.TimeFrames;
import org.apache.calcite.schema.SchemaPlus;
import org.jspecify.annotations.Nullable;

/** The statement's clock, time zone, locale and user, so that all tasks see the driver's. */
record TaskData(Map<String, Object> variables) implements DataContext, Serializable {
  private static final JavaTypeFactory TYPES = new DovetailTypeFactory();

  private static final List<DataContext.Variable> SENT =
      List.of(
          DataContext.Variable.UTC_TIMESTAMP,
          DataContext.Variable.CURRENT_TIMESTAMP,
          DataContext.Variable.LOCAL_TIMESTAMP,
          DataContext.Variable.SYS_TIMESTAMP,
          DataContext.Variable.TIME_ZONE,
          DataContext.Variable.LOCALE,
          DataContext.Variable.USER,
          DataContext.Variable.SYSTEM_USER);

  static TaskData of(DataContext driver) {
    Map<String, Object> variables = new HashMap<>();
    SENT.forEach(variable -> variables.computeIfAbsent(variable.camelName, driver::get));
    return new TaskData(variables);
  }

  @Override
  public @Nullable Object get(String name) {
    return name.equals(DataContext.Variable.TIME_FRAME_SET.camelName)
        ? TimeFrames.CORE
        : variables.get(name);
  }

  @Override
  public @Nullable SchemaPlus getRootSchema() {
    return null;
  }

  @Override
  public JavaTypeFactory getTypeFactory() {
    return TYPES;
  }

  @Override
  public QueryProvider getQueryProvider() {
    return Linq4j.DEFAULT_PROVIDER;
  }
}
