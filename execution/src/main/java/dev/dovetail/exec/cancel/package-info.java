/** How code that knows no statement learns of its own: whether it was stopped, and its threads. */
@NullMarked
package dev.dovetail.exec.cancel;

import org.jspecify.annotations.NullMarked;
