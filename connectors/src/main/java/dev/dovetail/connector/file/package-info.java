/**
 * What all file formats share: finding a table's files, keeping them inside the connection's root,
 * and folders as partitions.
 *
 * <p>A format extends {@link dev.dovetail.connector.file.BaseFileFormat} and deals with one file at
 * a time. To follow a scan, start at {@code FileTable}.
 */
@NullMarked
package dev.dovetail.connector.file;

import org.jspecify.annotations.NullMarked;
