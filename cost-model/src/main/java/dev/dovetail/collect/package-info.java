/**
 * Loops over collections, sets of values and a union-find, for code that runs once for each query.
 * It is no part of the API.
 */
@NullMarked
package dev.dovetail.collect;

import org.jspecify.annotations.NullMarked;
