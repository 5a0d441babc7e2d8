/**
 * Runs physical plans. Start at {@link dev.dovetail.exec.Executor}; {@link dev.dovetail.exec.flow}
 * says how operators connect.
 */
@NullMarked
package dev.dovetail.exec;

import org.jspecify.annotations.NullMarked;
