/**
 * Exchanges between executors that share one JVM. Start at {@link
 * dev.dovetail.exec.exchange.LocalExchanges}.
 */
@NullMarked
package dev.dovetail.exec.exchange;

import org.jspecify.annotations.NullMarked;
