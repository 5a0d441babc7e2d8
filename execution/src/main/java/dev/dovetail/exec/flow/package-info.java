/**
 * How operators connect and run: {@link dev.dovetail.exec.flow.Operator} describes one, {@link
 * dev.dovetail.exec.flow.Flow} runs it, and threads pull batches through {@link
 * dev.dovetail.exec.flow.Lane}s.
 */
@NullMarked
package dev.dovetail.exec.flow;

import org.jspecify.annotations.NullMarked;
