/**
 * The one memory budget of the JVM, and the shares of queries and operators. Start at {@link
 * dev.dovetail.exec.memory.Reservation}.
 */
@NullMarked
package dev.dovetail.exec.memory;

import org.jspecify.annotations.NullMarked;
