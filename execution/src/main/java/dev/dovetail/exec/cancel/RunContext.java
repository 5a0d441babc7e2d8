package dev.dovetail.exec.cancel;

import java.util.Map;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.linq4j.QueryProvider;
import org.apache.calcite.schema.SchemaPlus;
import org.jspecify.annotations.Nullable;

/** A query's context, with further variables. */
public record RunContext(DataContext parent, Map<String, ? extends @Nullable Object> variables)
    implements DataContext {
  @Override
  public @Nullable SchemaPlus getRootSchema() {
    return parent.getRootSchema();
  }

  @Override
  public JavaTypeFactory getTypeFactory() {
    return parent.getTypeFactory();
  }

  @Override
  public QueryProvider getQueryProvider() {
    return parent.getQueryProvider();
  }

  @Override
  public @Nullable Object get(String name) {
    return variables.containsKey(name) ? variables.get(name) : parent.get(name);
  }
}
