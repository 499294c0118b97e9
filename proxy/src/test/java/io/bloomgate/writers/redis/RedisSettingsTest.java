package io.bloomgate.writers.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Bloomgate;
import io.bloomgate.config.SettingsException;
import io.bloomgate.config.SettingsLoader;
import io.bloomgate.contract.Rig;
import io.bloomgate.runtime.Log;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.RedisServer;
import io.bloomgate.testing.Server;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an operator is told about each way of getting {@code redis.url} right or wrong. */
class RedisSettingsTest {
  private static final String SECRET = "s3cr3t";

  private final List<String> log = new CopyOnWriteArrayList<>();

  @BeforeEach
  void captureLog() {
    Log.sendTo(log::add);
  }

  @AfterEach
  void noPasswordWasLogged() {
    Log.sendTo(null);
    assertThat(log).noneMatch(line -> line.contains(SECRET) || line.contains("ERROR"));
  }

  @Test
  void credentialsAndADatabaseWorkAndNothingIsLeftBehind() throws Exception {
    try (RedisServer redis = RedisServer.redis();
        Rig rig = Rig.on(Server.POSTGRESQL)) {
      redis.call(
          "ACL SETUSER app on >p@/+%" + SECRET + " ~bloomgate:* +@read +@write +info +select");
      String url = "redis://app:p%40/+%25" + SECRET + "@127.0.0.1:" + redis.port() + "/3";
      assertThat(check(url))
          .singleElement()
          .asString()
          .contains("can hold the filters, as bitmaps");
      Connection connection = rig.set("writers", "redis").set("redis.url", url).armed();
      rig.assertFinds(connection, "ann@example.com");
      assertThat(redis.call("INFO keyspace")).contains("db3:keys=3,expires=3");

      Bloomgate.shutdown();
      assertThat(redis.call("INFO keyspace")).doesNotContain("db");
      assertThat(Thread.getAllStackTraces().keySet())
          .noneMatch(thread -> thread.getName().startsWith("bloomgate-redis"));
      Eventually.passes(() -> assertThat(redis.call("CLIENT LIST")).doesNotContain("user=app"));
    }
  }

  @Test
  void tlsVerifiesTheServer(@TempDir Path directory) throws Exception {
    String request =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out crt"
            + " -subj /CN=redis -addext subjectAltName=IP:127.0.0.1";
    assertThat(
            new ProcessBuilder(request.split(" ")).directory(directory.toFile()).start().waitFor())
        .isZero();
    int port = RedisServer.freePort();
    SSLContext usual = SSLContext.getDefault();
    try (RedisServer redis =
            RedisServer.redis(
                "--tls-port", "" + port,
                "--tls-auth-clients", "no",
                "--tls-cert-file", directory + "/crt",
                "--tls-key-file", directory + "/key");
        Rig rig = Rig.on(Server.POSTGRESQL)) {
      String url = "rediss://127.0.0.1:" + port;
      assertFault(url, "a certificate for this host that the JVM trusts");
      SSLContext.setDefault(trusting(directory.resolve("crt")));
      assertFault("rediss://localhost:" + port, "a certificate for this host");
      rig.assertFinds(rig.set("writers", "redis").set("redis.url", url).armed(), "ann@example.com");
      assertThat(redis.call("DBSIZE")).isEqualTo("3");
    } finally {
      SSLContext.setDefault(usual);
    }
  }

  private static SSLContext trusting(Path certificate) throws Exception {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    try (InputStream in = Files.newInputStream(certificate)) {
      store.setCertificateEntry(
          "redis", CertificateFactory.getInstance("X.509").generateCertificate(in));
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  @Test
  void aWrongUrlOrPasswordGivesOneReasonAndPassesThrough() throws Exception {
    try (RedisServer redis = RedisServer.redis("--requirepass", "right");
        ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      String start = "redis://:" + SECRET + "@127.0.0.1:";
      assertPassesThrough(start + redis.port(), "REFUSED", "does not accept the credentials");
      assertPassesThrough(start + silent.getLocalPort(), "SUSPENDED", "cannot be reached");
      assertPassesThrough(start + "port", "REFUSED", "redis.url cannot be read");
      assertFault(redis.url(), "does not accept the credentials (NOAUTH)");
      assertFault("redis://:right@127.0.0.1:" + redis.port() + "/99", "the database number");
      assertFault("redis://:%" + SECRET + "@127.0.0.1:" + redis.port(), "write it as %25");
    }
  }

  @Test
  void aKeyOfTheWrongTypeIsNamedAndAnswersResumeOnceItIsGone() throws Exception {
    try (RedisServer redis = RedisServer.redis();
        Rig rig = Rig.on(Server.POSTGRESQL)) {
      Connection connection = rig.set("writers", "redis").set("redis.url", redis.url()).armed();
      String directory = "bloomgate:1:" + rig.database.name() + ".public.users.email";
      redis.call("SET " + directory + " text");
      assertPasses(rig, connection, "REFUSED", "has the wrong type");
      redis.call("DEL " + directory);
      rig.assertFinds(connection, "new@example.com");
    }
  }

  @Test
  void aServerOfAnotherKindThanTheUrlSaysIsNamed() throws Exception {
    try (RedisServer cluster = RedisServer.clusterNode();
        RedisServer sentinel = RedisServer.sentinel("other", cluster);
        RedisServer replica = RedisServer.redis("--replicaof", "127.0.0.1", "" + cluster.port())) {
      assertFault(cluster.url(), "write redis.url as redis-cluster://");
      assertFault(sentinel.url(), "write redis.url as redis-sentinel://");
      assertFault(sentinel.url().replace("redis", "redis-sentinel") + "/main", "knows no primary");
      assertFault(cluster.url().replace("redis", "redis-cluster"), "has no slots assigned");
      assertFault(replica.url().replace("redis", "redis-cluster"), "is a single Redis");
      assertFault(replica.url(), "is a replica");
    }
  }

  @Test
  void checkFindsAFullRedisAndOneThatMayEvict() throws Exception {
    try (RedisServer redis = RedisServer.redis("--maxmemory", "1")) {
      assertFault(redis.url(), "raise its maxmemory");
      redis.call("CONFIG SET maxmemory 1gb maxmemory-policy allkeys-lru");
      assertThat(check(redis.url()))
          .noneMatch(it -> it.isFault)
          .last()
          .asString()
          .contains("evict");
      assertThat(redis.call("DBSIZE")).isEqualTo("0");
    }
  }

  @Test
  void checkFindsTheBloomCommands() throws Exception {
    try (RedisServer kvrocks = RedisServer.kvrocks()) {
      assertThat(check(kvrocks.url()))
          .singleElement()
          .asString()
          .contains("with its BF.* commands");
    }
  }

  @Test
  void h2IsRefusedWithTheRemedy() throws Exception {
    try (RedisServer redis = RedisServer.redis();
        Rig rig = Rig.on(Server.H2)) {
      rig.set("writers", "redis").set("redis.url", redis.url());
      assertPasses(rig, rig.connect(), "REFUSED", "on H2 use writers = this-jvm");
    }
  }

  private static void assertPassesThrough(String url, String state, String reason)
      throws Exception {
    assertFault(url, reason);
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      assertPasses(rig, rig.set("writers", "redis").set("redis.url", url).connect(), state, reason);
    }
  }

  private static void assertPasses(Rig rig, Connection connection, String state, String reason)
      throws SQLException {
    Eventually.passes(() -> assertThat(rig.reason()).contains(reason).doesNotContain(SECRET));
    assertThat(rig.state()).isEqualTo(state);
    Rig.update(connection, Rig.INSERT, "new@example.com");
    assertThat(Rig.finds(connection, "new@example.com")).isTrue();
    assertThat(rig.answers(connection)).isFalse();
  }

  private static void assertFault(String url, String reason) throws SettingsException {
    assertThat(check(url))
        .singleElement()
        .matches(finding -> finding.isFault)
        .asString()
        .contains(reason)
        .doesNotContain(SECRET);
  }

  private static List<RedisCheck.Finding> check(String url) throws SettingsException {
    Properties settings = new Properties();
    settings.setProperty("writers", "redis");
    settings.setProperty("redis.url", url);
    return RedisCheck.run(SettingsLoader.read(null, settings));
  }
}
