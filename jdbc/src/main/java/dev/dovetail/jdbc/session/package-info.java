/**
 * The state of a connection, and of one statement while it runs. Internal.
 *
 * <p>Start at {@link dev.dovetail.jdbc.session.Execution}, which takes a query from text to rows.
 */
@NullMarked
package dev.dovetail.jdbc.session;

import org.jspecify.annotations.NullMarked;
