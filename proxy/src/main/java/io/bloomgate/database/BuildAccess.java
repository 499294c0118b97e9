package io.bloomgate.database;

import io.bloomgate.build.DatabaseAccess;
import io.bloomgate.dialect.OwnConnection;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.KeySink;
import io.bloomgate.route.CurrentSchema;
import io.bloomgate.route.GuardedSchema;
import io.bloomgate.runtime.Background;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gives the builds of one database its connections, catalog and open transactions. */
public final class BuildAccess implements DatabaseAccess {
  private final CurrentSchema schema;
  private final Logins logins;
  private final OwnConnections own;
  private final Inspector inspector;
  private final OpenTransactions transactions;
  private final SharedResources shared;

  public BuildAccess(
      CurrentSchema schema,
      Logins logins,
      OwnConnections own,
      Inspector inspector,
      OpenTransactions transactions,
      SharedResources shared) {
    this.schema = schema;
    this.logins = logins;
    this.own = own;
    this.inspector = inspector;
    this.transactions = transactions;
    this.shared = shared;
  }

  @Override
  public boolean mayConnect() {
    return own.mayConnect();
  }

  @Override
  public @Nullable String blindSpot() {
    return shared.blindSpots.first();
  }

  @Override
  public boolean hasLoginFor(Guard guard) {
    return !logins.of(guard).isEmpty();
  }

  @Override
  public GuardedSchema schema() {
    return schema.get();
  }

  @Override
  public @Nullable GuardedSchema inspectSince(long time) throws SQLException {
    return inspector.inspectSince(time);
  }

  @Override
  public boolean carryPendingWrites(Guard guard, GuardedSchema by, @Nullable KeySink into) {
    return transactions.carry(guard, by, into);
  }

  @Override
  public <T> @Nullable T connected(Guard guard, int attempt, OwnConnection.Work<T> work)
      throws SQLException {
    List<Login> usable = logins.of(guard);
    if (usable.isEmpty()) {
      return null;
    }
    Login login = usable.get(attempt % usable.size());
    // The new connection may have shown that the server is a standby now.
    return own.run(
            login,
            connection ->
                login.refusal() == null ? Optional.of(work.run(connection)) : Optional.<T>empty())
        .orElse(null);
  }

  @Override
  public void buildSucceeded() {
    own.buildSucceeded();
  }

  @Override
  public String explain(Throwable failure) {
    return own.explain(failure);
  }

  @Override
  public Background background() {
    return shared.background();
  }
}
