/**
 * Generates the TPC-H tables in memory. Start at {@link dev.dovetail.connector.tpch.TpchSchema}.
 */
@NullMarked
package dev.dovetail.connector.tpch;

import org.jspecify.annotations.NullMarked;
