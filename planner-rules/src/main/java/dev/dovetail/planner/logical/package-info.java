/**
 * What the passes share about logical plans: the scan that remembers its alias, the mark of a table
 * that Dovetail reads itself, and small helpers that build nodes and expressions.
 */
@NullMarked
package dev.dovetail.planner.logical;

import org.jspecify.annotations.NullMarked;
