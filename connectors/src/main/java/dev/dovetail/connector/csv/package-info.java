/**
 * Tables over CSV files. Every file is surveyed in full before it is queried, so that no value late
 * in it can contradict its columns' types. Start at {@link dev.dovetail.connector.csv.CsvFormat}.
 */
@NullMarked
package dev.dovetail.connector.csv;

import org.jspecify.annotations.NullMarked;
