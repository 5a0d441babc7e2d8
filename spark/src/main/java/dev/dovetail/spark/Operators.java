package dev.dovetail.spark;

import dev.dovetail.exec.flow.Operator;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Walks operators of any kind. Each is a record, whose inputs are the components that are operators
 * or lists of them, so a new operator needs nothing here.
 */
final class Operators {
  private Operators() {}

  static List<Operator> inputs(Operator operator) {
    List<Operator> inputs = new ArrayList<>();
    replaceInputs(
        operator,
        input -> {
          inputs.add(input);
          return input;
        });
    return inputs;
  }

  /** A copy of an operator with other inputs. */
  static Operator replaceInputs(Operator operator, UnaryOperator<Operator> change) {
    RecordComponent[] components = operator.getClass().getRecordComponents();
    Class<?>[] types = new Class<?>[components.length];
    Object[] values = new Object[components.length];
    try {
      for (int i = 0; i < components.length; i++) {
        types[i] = components[i].getType();
        values[i] = replace(components[i].getAccessor().invoke(operator), change);
      }
      return operator.getClass().getDeclaredConstructor(types).newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(operator.getClass() + " is not a public record", e);
    }
  }

  private static Object replace(Object value, UnaryOperator<Operator> change) {
    if (value instanceof List<?> list) {
      return list.stream().map(element -> replace(element, change)).toList();
    }
    return value instanceof Operator input ? change.apply(input) : value;
  }
}
