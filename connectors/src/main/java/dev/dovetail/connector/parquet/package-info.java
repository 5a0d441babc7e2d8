/**
 * Reads Parquet files straight into vectors.
 *
 * <p>Start at {@code ParquetFile}, which reads the footer and makes a split of each row group.
 * {@code ChunkReader} turns one column's pages into vectors. Parquet's own library supplies only
 * the footer and page headers: its value readers work a value at a time.
 */
@NullMarked
package dev.dovetail.connector.parquet;

import org.jspecify.annotations.NullMarked;
