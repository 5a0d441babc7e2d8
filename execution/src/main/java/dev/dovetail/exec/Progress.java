package dev.dovetail.exec;

import java.util.OptionalLong;

/**
 * How far a query has come.
 *
 * @param scannedRows the rows read from tables so far
 * @param totalRows the rows of all tables that the query reads, if every one knows its count
 * @param spilledBytes the bytes written to scratch files so far
 */
public record Progress(long scannedRows, OptionalLong totalRows, long spilledBytes) {}
