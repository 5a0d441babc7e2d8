/**
 * Schemas, tables, views and statistics, and their copy on disk. Internal.
 *
 * <p>Start at {@link dev.dovetail.jdbc.catalog.Catalog}.
 */
@NullMarked
package dev.dovetail.jdbc.catalog;

import org.jspecify.annotations.NullMarked;
