/**
 * How code that knows no statement learns of its own: whether it was stopped, its threads and its
 * variables.
 */
@NullMarked
package dev.dovetail.exec.cancel;

import org.jspecify.annotations.NullMarked;
