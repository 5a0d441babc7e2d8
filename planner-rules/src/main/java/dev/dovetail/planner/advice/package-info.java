/**
 * What is wrong with a plan or its run, and how to mend it. Start at {@link
 * dev.dovetail.planner.advice.Advisor}.
 */
@NullMarked
package dev.dovetail.planner.advice;

import org.jspecify.annotations.NullMarked;
