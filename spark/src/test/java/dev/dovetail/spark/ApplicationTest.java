package dev.dovetail.spark;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.matchesPattern;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is refused before Spark starts. */
class ApplicationTest {
  @Test
  void anUnreachableMasterIsNamed() throws IOException {
    int port;
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      port = socket.getLocalPort();
    }
    String master = "spark://127.0.0.1:" + port;
    assertThat(refusal(master), containsString("Cannot reach the Spark master " + master));
  }

  @Test
  void aMasterNeedsAPort() {
    assertThat(refusal("spark://127.0.0.1"), containsString("needs a port"));
  }

  @Test
  void theHostsContextMustBeRunning() {
    assertThat(refusal("host"), containsString("no SparkContext is running"));
  }

  @Test
  void aLocalClusterMustStayOnTheLoopback() {
    Exception e =
        assertThrows(IllegalStateException.class, () -> Application.checkEnvironment(Map.of()));
    assertThat(e.getMessage(), containsString("SPARK_LOCAL_IP=127.0.0.1"));
  }

  @Test
  void aJarThatIsTwiceOnTheClassPathIsSentOnce(@TempDir Path folder) throws IOException {
    Path jar = Files.createFile(folder.resolve("a.jar"));
    String sent = ClassPath.parse(jar + File.pathSeparator + jar).jarsBeyond(ClassPath.parse(""));
    assertThat(sent, matchesPattern("file:[^,]*jar"));
  }

  private static String refusal(String master) {
    return assertThrows(
            SQLException.class,
            () -> DriverManager.getConnection("jdbc:dovetail:spark_master=" + master))
        .getMessage();
  }
}
