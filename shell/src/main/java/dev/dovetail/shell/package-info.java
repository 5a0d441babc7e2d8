/** The command line and the interactive shell. Start at {@link dev.dovetail.shell.Main}. */
@NullMarked
package dev.dovetail.shell;

import org.jspecify.annotations.NullMarked;
