/**
 * Turns an ordered logical plan into physical nodes, in {@link
 * dev.dovetail.planner.implement.Implementor}, and finishes the whole with what needs a view of all
 * of it, in {@link dev.dovetail.planner.implement.Finisher}.
 */
@NullMarked
package dev.dovetail.planner.implement;

import org.jspecify.annotations.NullMarked;
