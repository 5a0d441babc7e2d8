package dev.dovetail.differential;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;

import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A quick run of {@link Differential}, or the one that {@code -Ddifferential} describes. */
class DifferentialTest {
  private static final String QUICK = "1 8 queries=50 shrink=1";

  @Test
  void generatedQueriesAgreeWithDuckDb() throws SQLException {
    String arguments = System.getProperty("differential", QUICK);
    Differential run = new Differential(List.of(arguments.split(" +")), System.out);
    run.run();
    assertThat("disagreements, printed above", run.disagreements(), is(0));
    if (arguments.equals(QUICK)) {
      assertThat("empty answers prove little", run.shareWithRows(), greaterThan(0.5));
    }
  }
}
