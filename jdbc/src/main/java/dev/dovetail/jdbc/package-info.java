/**
 * The {@code jdbc:dovetail:} driver: the JDBC objects, built on Avatica.
 *
 * <p>Start at {@link dev.dovetail.jdbc.Driver}. Statements are read and carried out in {@code
 * command}; what a connection remembers is in {@code session} and {@code catalog}. Those packages
 * are internal: applications use JDBC and {@link dev.dovetail.jdbc.SessionAccess}.
 */
@NullMarked
package dev.dovetail.jdbc;

import org.jspecify.annotations.NullMarked;
