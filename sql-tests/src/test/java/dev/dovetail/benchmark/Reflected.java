package dev.dovetail.benchmark;

import com.google.common.primitives.Primitives;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * An object of Spark's. It is called by reflection, so that Spark is on the class path of no other
 * test or suite.
 */
record Reflected(Object value) {
  static Class<?> type(String name) {
    try {
      return Class.forName("org.apache.spark." + name);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException("Spark is not on the class path", e);
    }
  }

  static Reflected callStatic(String type, String method, Object... arguments) {
    return invoke(type(type), null, method, arguments);
  }

  Reflected call(String method, Object... arguments) {
    return invoke(value.getClass(), value, method, arguments);
  }

  /** The elements of an array or a Java list. */
  List<Reflected> elements() {
    List<?> elements = value instanceof Object[] array ? Arrays.asList(array) : (List<?>) value;
    return elements.stream().map(Reflected::new).toList();
  }

  private static Reflected invoke(Class<?> type, Object target, String name, Object[] arguments) {
    Method method =
        Arrays.stream(type.getMethods())
            .filter(each -> each.getName().equals(name) && accepts(each, arguments))
            .findFirst()
            .orElseThrow(() -> new IllegalStateException(type + " has no such " + name));
    try {
      return new Reflected(method.invoke(target, arguments));
    } catch (IllegalAccessException | InvocationTargetException e) {
      throw new IllegalStateException("Spark failed in " + name, e);
    }
  }

  private static boolean accepts(Method method, Object[] arguments) {
    Class<?>[] types = method.getParameterTypes();
    return types.length == arguments.length
        && IntStream.range(0, types.length)
            .allMatch(i -> Primitives.wrap(types[i]).isInstance(arguments[i]));
  }
}
