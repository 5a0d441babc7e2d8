package dev.dovetail.exec.table;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.dovetail.exec.batch.Batch;
import java.util.List;
import org.apache.calcite.DataContexts;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.junit.jupiter.api.Test;

/** Reordering a scan's steps by what they remove. */
class StepOrderTest {
  private static int[] settled(boolean[] movable, int... keptOfHundred) {
    StepOrder order = new StepOrder(movable);
    for (int batch = 0; batch < 10; batch++) {
      int first = order.next()[0];
      order.record(first, 1, 100, keptOfHundred[first]);
    }
    return order.next();
  }

  @Test
  void theStepThatRemovesMostGoesFirst() {
    assertThat(settled(new boolean[] {true, true, true}, 90, 50, 1), is(new int[] {2, 1, 0}));
  }

  @Test
  void aStepThatCanFailStaysBehindThoseWrittenBeforeIt() {
    assertThat(settled(new boolean[] {true, false, true}, 90, 1, 50), is(new int[] {2, 0, 1}));
  }

  @Test
  void aGuardHoldsThroughALongScan() {
    MemoryTable table =
        Tables.memory(40 * Batch.TARGET_ROWS, i -> i % 100 == 0 ? "none" : "" + i % 100);
    RexNode text = RexInputRef.of(1, Tables.ROW);
    RexNode key = RexInputRef.of(0, Tables.ROW);
    RexNode guard =
        Tables.REX.makeCall(SqlStdOperatorTable.NOT_EQUALS, text, Tables.REX.makeLiteral("none"));
    RexNode guarded =
        Tables.REX.makeCall(
            SqlStdOperatorTable.EQUALS, Tables.REX.makeCast(key.getType(), text), key);
    assertThat(
        Tables.scan(table, List.of(0), guard, guarded).rows(DataContexts.EMPTY).count(), is(99));
  }
}
