package dev.dovetail.exec.expr;

import org.apache.calcite.DataContext;

/** What one thread keeps while it evaluates kernels. */
record Scope(DataContext context) {}
