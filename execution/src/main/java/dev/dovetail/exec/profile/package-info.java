/**
 * What each node of a plan did while it ran. Start at {@link
 * dev.dovetail.exec.profile.QueryProfile}.
 */
@NullMarked
package dev.dovetail.exec.profile;

import org.jspecify.annotations.NullMarked;
