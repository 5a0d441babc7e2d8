/**
 * How many rows a relational expression returns, and how wide they are. Start at {@link
 * dev.dovetail.estimate.Estimator}.
 */
@NullMarked
package dev.dovetail.estimate;

import org.jspecify.annotations.NullMarked;
