package io.bloomgate.contract;

import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Relay;
import io.bloomgate.testing.TestDatabase;
import io.bloomgate.testing.Threads;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/**
 * The network of the {@link Model}: one address, which moves between two servers and falls silent.
 */
final class ModelNetwork implements AutoCloseable {
  private static final String APPLICATION = "SELECT 'the application'";

  int moves;
  int silences;
  private final Rig rig;
  private final TestDatabase twin;
  private final Relay relay;
  private Future<?> silence = CompletableFuture.completedFuture(null);

  ModelNetwork(Rig rig, String... schema) throws IOException, SQLException {
    this.rig = rig;
    twin = rig.database.createTwin();
    twin.execute(schema);
    relay = Relay.to(rig.database);
    relay.exemptWhoeverSends(APPLICATION);
  }

  Connection connect() throws SQLException {
    awaitEndOfSilence();
    Connection connection = rig.connect(relay.plainTextUrl(rig.database));
    Rig.execute(connection, APPLICATION);
    return connection;
  }

  /** Open connections stay on the other server, whose rows differ. */
  void move() {
    relay.leadTo((++moves % 2 == 0 ? rig.database : twin).port());
  }

  /** Bloomgate's own connections hear nothing for a while, and may then be cut. */
  void fallSilent(long millis, boolean cut) {
    awaitEndOfSilence();
    silences++;
    relay.freeze();
    silence =
        Threads.elsewhere(
            () -> {
              Thread.sleep(millis);
              if (cut) {
                relay.cut();
              }
              relay.thaw();
              return null;
            });
  }

  private void awaitEndOfSilence() {
    Eventually.until("the silence has ended", silence::isDone);
  }

  @Override
  public void close() throws IOException {
    relay.close();
    twin.close();
  }
}
