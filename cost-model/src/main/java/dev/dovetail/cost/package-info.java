/** What a join costs under each distribution. */
@NullMarked
package dev.dovetail.cost;

import org.jspecify.annotations.NullMarked;
