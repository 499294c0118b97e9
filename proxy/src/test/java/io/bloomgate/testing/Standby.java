package io.bloomgate.testing;

import java.io.IOException;
import java.sql.SQLException;

/** A server that replicates another until it is promoted. The primary keeps running. */
public final class Standby implements AutoCloseable {
  private final Server server;
  private final NativeEngine primary;
  private final NativeEngine engine;

  Standby(Server server, NativeEngine primary) throws IOException, SQLException {
    this.server = server;
    this.primary = primary;
    engine = primary.startStandby();
  }

  /** This server's copy of a database, once it has all that the primary has committed. */
  public TestDatabase copyOf(TestDatabase database) throws SQLException {
    engine.catchUpWith(primary);
    return new TestDatabase(server, engine, database.name());
  }

  /** Applies what the primary has committed, and then takes writes of its own. */
  public void promote() throws SQLException {
    engine.catchUpWith(primary);
    engine.promote();
  }

  @Override
  public void close() {
    engine.discard();
  }
}
