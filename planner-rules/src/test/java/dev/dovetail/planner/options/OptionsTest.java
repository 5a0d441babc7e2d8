package dev.dovetail.planner.options;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.OptionalDouble;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Names, values and defaults of the options. */
class OptionsTest {
  @ParameterizedTest
  @CsvSource({
    "executors, 20, 20",
    "optimizer.join-reordering-strategy, none, NONE",
    "join-distribution-type, Partitioned, PARTITIONED",
    "join-max-broadcast-table-size, 1.5gb, 1.50GB",
    "MEM_LIMIT, 64 M, 64.00MB",
    "MEM_LIMIT, 0, unset",
    "SCRATCH_LIMIT, -1, no limit",
    "SCRATCH_LIMIT, 0, 0B",
    "NETWORK_SPEED, 2500 Mbit, 2.5gbit",
    "network_speed, 0.1gbit, 100mbit",
    "NETWORK_SPEED, 0, unset",
    "EXPLAIN_LEVEL, 3, VERBOSE",
    "RUNTIME_FILTER_MODE, 0, OFF",
    "DEFAULT_JOIN_DISTRIBUTION_MODE, 1, SHUFFLE"
  })
  void readsBothDialects(String name, String value, String listed) {
    assertThat(Options.DEFAULT.with(name, value).text(Option.named(name)), is(listed));
  }

  @Test
  void aLimitOfZeroMeansOppositeThingsInTheTwoDialects() {
    assertThat(
        Options.DEFAULT.with("BROADCAST_BYTES_LIMIT", "0").broadcastBytesLimit(),
        is(OptionalLong.empty()));
    assertThat(
        Options.DEFAULT.with("join_max_broadcast_table_size", "0").broadcastBytesLimit(),
        is(OptionalLong.of(0)));
  }

  @Test
  void aSpeedIsGivenInBitsAndReadInBytes() {
    assertThat(Options.DEFAULT.networkSpeed(), is(OptionalDouble.empty()));
    assertThat(
        Options.DEFAULT.with("NETWORK_SPEED", "1gbit").networkSpeed(),
        is(OptionalDouble.of(125e6)));
  }

  @Test
  void trinosDefaultsYieldToWhatWasSet() {
    Options options =
        Options.DEFAULT.with("BROADCAST_BYTES_LIMIT", "1k").with("PLANNER_DEFAULTS", "trino");
    assertThat(options.defaultJoinDistributionMode(), is(Options.DistributionMode.SHUFFLE));
    assertThat(options.broadcastBytesLimit(), is(OptionalLong.of(1024)));
    assertThat(
        options.reset(Option.BROADCAST_BYTES_LIMIT, Options.DEFAULT).broadcastBytesLimit(),
        is(OptionalLong.of(100L << 20)));
  }

  @ParameterizedTest
  @CsvSource({
    "BROADCAST_BYTE_LIMIT, 1g, Did you mean BROADCAST_BYTES_LIMIT",
    "executor, 2, Did you mean EXECUTORS",
    "EXECUTORS, 0, from 1 to",
    "THREADS, 99999999999, from 1 to",
    "MEM_LIMIT, 3 bananas, a size in bytes",
    "MEM_LIMIT, -5, a size in bytes",
    "MEM_LIMIT, 0.1, a size in bytes",
    "MEM_LIMIT, 99999999999T, a size in bytes",
    "NETWORK_SPEED, 100, 'a speed in kbit, mbit or gbit'",
    "NETWORK_SPEED, 1GB, 'a speed in kbit, mbit or gbit'",
    "EXPLAIN_LEVEL, 4, 'MINIMAL, STANDARD, EXTENDED, VERBOSE'"
  })
  void refusesWithTheWayOut(String name, String value, String message) {
    Exception e =
        assertThrows(IllegalArgumentException.class, () -> Options.DEFAULT.with(name, value));
    assertThat(e.getMessage(), containsString(message));
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0B",
    "512, 512B",
    "1023.6, 1.00KB",
    "1048575, 1.00MB",
    "42949672960, 40.00GB",
    "1e30, 8.67e+11EB"
  })
  void formatsSizes(double bytes, String text) {
    assertThat(Sizes.format(bytes), is(text));
  }
}
