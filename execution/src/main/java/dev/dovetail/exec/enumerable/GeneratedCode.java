package dev.dovetail.exec.enumerable;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.dovetail.exec.adapter.DelegatedRel;
import dev.dovetail.exec.batch.ColumnType;
import dev.dovetail.exec.batch.TimeValues;
import dev.dovetail.exec.cancel.RunContext;
import dev.dovetail.exec.expr.BoxedTimeTypes;
import dev.dovetail.exec.expr.GeneratedClasses;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.linq4j.Enumerable;
import org.apache.calcite.linq4j.tree.ClassDeclaration;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.metadata.JaninoRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataQueryBase;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactoryImpl;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.runtime.Bindable;
import org.apache.calcite.runtime.Enumerables;
import org.apache.calcite.runtime.FlatLists;
import org.apache.calcite.runtime.SqlFunctions;
import org.jspecify.annotations.Nullable;

/** The class that Calcite generates for an Enumerable plan, and the objects that it refers to. */
public final class GeneratedCode {
  private final Bindable<?> bindable;
  private final Map<String, Object> variables;
  private final RelDataType rowType;
  private final boolean boxesTimes;

  private GeneratedCode(
      Bindable<?> bindable,
      Map<String, Object> variables,
      RelDataType rowType,
      boolean boxesTimes) {
    this.boxesTimes = boxesTimes;
    this.bindable = bindable;
    this.variables = variables;
    this.rowType = rowType;
  }

  static GeneratedCode of(EnumerableRel plan) {
    Map<String, Object> variables = new HashMap<>();
    boolean boxesTimes = PlanTimes.areOnlyCarried(plan);
    if (!boxesTimes) {
      PlanTimes.checkLiterals(plan);
    }
    String source = generate(plan, variables, boxesTimes);
    return new GeneratedCode(
        GeneratedClasses.newInstance(source, Bindable.class),
        variables,
        plan.getRowType(),
        boxesTimes);
  }

  Enumerable<@Nullable Object[]> run(DataContext context) {
    Map<String, Object> all = new HashMap<>(variables);
    if (!boxesTimes && context.get(DelegatedRel.RUNNER) instanceof DelegatedRel.Runner runner) {
      all.put(DelegatedRel.RUNNER, inMilliseconds(runner));
    }
    return toArrays(bindable.bind(new RunContext(context, all)), rowType);
  }

  private static DelegatedRel.Runner inMilliseconds(DelegatedRel.Runner runner) {
    return (node, inputs, outerValues) -> {
      Enumerable<?> rows = runner.run(node, inputs, outerValues);
      return TimeValues.occursIn(node.getRowType()) ? rows.select(TimeValues::toCalcite) : rows;
    };
  }

  /** Generated code passes a row of one column as its value, and a row of none as a list. */
  static Enumerable<@Nullable Object[]> toArrays(Enumerable<?> rows, RelDataType rowType) {
    Enumerable<@Nullable Object[]> arrays =
        switch (rowType.getFieldCount()) {
          case 0 -> rows.select(row -> new Object[0]);
          case 1 -> rows.select(value -> new Object[] {value});
          default -> rows.select(row -> (Object[]) row);
        };
    ColumnType type = ColumnType.of(rowType);
    return type.hasTimes()
        ? arrays.select(row -> (Object[]) requireNonNull(TimeValues.toJavaTime(row, type)))
        : arrays;
  }

  public static Enumerable<?> fromArrays(Enumerable<@Nullable Object[]> internal, RelNode node) {
    List<RelDataTypeField> fields = node.getRowType().getFieldList();
    Enumerable<@Nullable Object[]> rows =
        fields.stream()
                .noneMatch(field -> field.getType() instanceof RelDataTypeFactoryImpl.JavaType)
            ? internal
            : internal.select(
                row ->
                    fields.stream()
                        .map(field -> toJava(row[field.getIndex()], field.getType()))
                        .toArray());
    return switch (fields.size()) {
      case 0 -> rows.select(row -> FlatLists.of());
      case 1 -> Enumerables.slice0(rows);
      default -> rows;
    };
  }

  /**
   * A column that comes from a field of a Java object keeps that field's class in generated code.
   */
  private static @Nullable Object toJava(@Nullable Object value, RelDataType type) {
    Class<?> wanted =
        type instanceof RelDataTypeFactoryImpl.JavaType java
            ? Primitive.box(java.getJavaClass())
            : Object.class;
    if (value == null || wanted.isInstance(value)) {
      return value;
    } else if (wanted == Character.class) {
      return value.toString().charAt(0);
    }
    Object internal = requireNonNull(TimeValues.toCalcite(value));
    if (wanted.isInstance(internal)) {
      return internal;
    }
    return switch (type.getSqlTypeName()) {
      case DATE -> SqlFunctions.internalToDate((int) internal);
      case TIME -> SqlFunctions.internalToTime((int) internal);
      case TIMESTAMP -> SqlFunctions.internalToTimestamp((long) internal);
      default -> value;
    };
  }

  private static String generate(
      EnumerableRel plan, Map<String, Object> variables, boolean boxesTimes) {
    RelOptCluster cluster = plan.getCluster();
    RexBuilder rex =
        boxesTimes && PlanTimes.occurIn(plan)
            ? new RexBuilder(new BoxedTimeTypes(cluster.getTypeFactory().getTypeSystem()))
            : cluster.getRexBuilder();
    JaninoRelMetadataProvider threadMetadata = RelMetadataQueryBase.THREAD_PROVIDERS.get();
    // Generating asks for metadata and makes record types; neither is safe on two threads at once.
    synchronized (cluster.getTypeFactory()) {
      RelMetadataQueryBase.THREAD_PROVIDERS.set(
          JaninoRelMetadataProvider.of(requireNonNull(cluster.getMetadataProvider())));
      try {
        ClassDeclaration declaration =
            new EnumerableRelImplementor(rex, variables)
                .implementRoot(plan, EnumerableRel.Prefer.ARRAY);
        return Expressions.toString(requireNonNull(declaration.memberDeclarations), "\n", false);
      } catch (IllegalStateException e) {
        // Calcite reports the whole plan, and hides the reason in a suppressed exception.
        Throwable reason = e.getSuppressed().length > 0 ? e.getSuppressed()[0] : e;
        throw new UnsupportedOperationException(
            "Calcite cannot run this query: " + Throwables.getRootCause(reason).getMessage(),
            reason);
      } finally {
        RelMetadataQueryBase.THREAD_PROVIDERS.set(threadMetadata);
      }
    }
  }
}
