/**
 * The nodes of a finished plan. They describe it and know no executor. Start at {@link
 * dev.dovetail.planner.physical.PhysicalNode}.
 *
 * <p>A plan is made for N executors. Each runs every node on its own share of the rows, and rows
 * change executor only in a {@link dev.dovetail.planner.physical.PhysicalExchange}. A scan's rows
 * may be shared out in any way. The rows of a gather, of VALUES and of one of Calcite's operators
 * are all on the first executor, and so are those of the nodes above until the next exchange. The
 * root's rows are always gathered. With one executor an exchange moves nothing.
 *
 * <p>Rows have no order, except above a sort, where projections, filters, limits and a gather keep
 * it. A plan is a tree: no node stands in two places.
 */
@NullMarked
package dev.dovetail.planner.physical;

import org.jspecify.annotations.NullMarked;
