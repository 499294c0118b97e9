package io.bloomgate;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.ConnectionEvent;
import javax.sql.ConnectionEventListener;
import javax.sql.PooledConnection;

/** Closes a physical connection with its one handle, where a source gives out no other kind. */
final class SingleUse implements ConnectionEventListener {
  private final PooledConnection physical;

  private SingleUse(PooledConnection physical) {
    this.physical = physical;
  }

  static Connection of(PooledConnection physical) throws SQLException {
    physical.addConnectionEventListener(new SingleUse(physical));
    try {
      return physical.getConnection();
    } catch (SQLException e) {
      physical.close();
      throw e;
    }
  }

  @Override
  public void connectionClosed(ConnectionEvent event) {
    try {
      physical.removeConnectionEventListener(this);
      physical.close();
    } catch (SQLException e) {
      // The connection is unusable either way.
    }
  }

  @Override
  public void connectionErrorOccurred(ConnectionEvent event) {
    connectionClosed(event);
  }
}
