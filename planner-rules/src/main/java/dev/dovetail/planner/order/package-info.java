/**
 * Chooses the order of joins, and each join's build side. Start at {@link
 * dev.dovetail.planner.order.JoinOrderer}. {@code JoinGraph} says which orders are legal, {@code
 * JoinCosts} what each costs, and {@code ExactSearch} and {@code GreedySearch} find the cheapest.
 */
@NullMarked
package dev.dovetail.planner.order;

import org.jspecify.annotations.NullMarked;
