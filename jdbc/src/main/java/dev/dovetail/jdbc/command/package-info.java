/**
 * The grammar and the effect of every statement. Internal.
 *
 * <p>Start at {@link dev.dovetail.jdbc.command.Commands}, which dispatches on the first words.
 */
@NullMarked
package dev.dovetail.jdbc.command;

import org.jspecify.annotations.NullMarked;
