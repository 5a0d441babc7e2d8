/**
 * Golden-file tests of plans, for Dovetail and for the systems that embed it. Start at {@link
 * dev.dovetail.testkit.PlanScripts} for Quidem scripts, or {@link
 * dev.dovetail.testkit.PlanMatchers} for single assertions.
 */
@NullMarked
package dev.dovetail.testkit;

import org.jspecify.annotations.NullMarked;
