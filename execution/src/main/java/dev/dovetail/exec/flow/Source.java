package dev.dovetail.exec.flow;

import java.io.Serializable;
import java.util.List;

/**
 * What a leaf reads, when that is an object of this process, such as a table. Fragments name their
 * sources by number, and a back end binds the numbers.
 */
public interface Source {
  /** Prepares to read, given the leaf's inputs and the runtime filters that it may apply. */
  Flow start(Context context, List<Operator> inputs, List<FilterUse> filters);

  /** A runtime filter on one of the leaf's columns. */
  record FilterUse(int id, int column) implements Serializable {}
}
