package dev.dovetail.estimates;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.lessThan;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds estimates to a bound on skewed, correlated data. */
class SkewedEstimatesTest {
  @Test
  void manyToManyJoinsWithFilters(@TempDir Path folder) throws Exception {
    EstimateErrors errors = EstimateErrors.onForum(100, folder);
    for (EstimateErrors.Spread spread : List.of(errors.automatic(), errors.computed())) {
      assertThat(errors.toString(), spread.median(), lessThan(2.0));
      assertThat(errors.toString(), spread.ninetieth(), lessThan(10.0));
    }
  }
}
