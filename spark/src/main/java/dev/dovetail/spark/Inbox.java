package dev.dovetail.spark;

import java.io.Serializable;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.spark.SparkEnv;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEndpoint;
import org.apache.spark.rpc.RpcEndpointAddress;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.rpc.netty.NettyRpcEndpointRef;
import org.apache.spark.rpc.netty.NettyRpcEnv;
import org.apache.spark.util.Utils;
import scala.PartialFunction;
import scala.reflect.ClassTag;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/**
 * The address on the driver to which tasks send their reports.
 *
 * <p>It is no accumulator, because Spark drops those of a task that fails to fetch a shuffle. Such
 * a task may have recomputed and stored a partition first, which later tasks then read.
 */
record Inbox(String host, int port, String name) implements Serializable {
  /** Receives reports until the endpoint that it returns is stopped. */
  RpcEndpoint listen(RpcEnv driver, Consumer<Ledger.Report> receiver) {
    RpcEndpoint endpoint = new Endpoint(driver, receiver);
    driver.setupEndpoint(name, endpoint);
    return endpoint;
  }

  static Inbox unique(RpcEnv driver) {
    return new Inbox(
        driver.address().host(), driver.address().port(), "dovetail-" + UUID.randomUUID());
  }

  /** Returns once the driver has the report, so before the task's rows can be read. */
  void send(Ledger.Report report) {
    SparkEnv env = SparkEnv.get();
    // Looking the endpoint up would take a round trip of its own.
    RpcEndpointAddress address = new RpcEndpointAddress(host, port, name);
    new NettyRpcEndpointRef(env.conf(), address, (NettyRpcEnv) env.rpcEnv())
        .askSync(Utils.serialize(report), ClassTag.apply(Boolean.class));
  }

  /** Reports travel as bytes, since Spark's network threads may not see our classes. */
  private record Endpoint(RpcEnv rpcEnv, Consumer<Ledger.Report> receiver) implements RpcEndpoint {
    @Override
    public PartialFunction<Object, BoxedUnit> receiveAndReply(RpcCallContext call) {
      return new AbstractPartialFunction<>() {
        @Override
        public boolean isDefinedAt(Object message) {
          return message instanceof byte[];
        }

        @Override
        public BoxedUnit apply(Object message) {
          receiver.accept(Utils.deserialize((byte[]) message, Inbox.class.getClassLoader()));
          call.reply(true);
          return BoxedUnit.UNIT;
        }
      };
    }
  }
}
