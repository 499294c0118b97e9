package io.bloomgate.database;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.stream.Collectors.toList;

import io.bloomgate.guard.Guard;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The accounts and URLs through which the application has reached one database. */
public final class Logins {
  /** A container may undeploy an application in a way that cannot be seen. */
  private static final long DISPOSABLE_IDLE_LIMIT = DAYS.toNanos(1);

  private final List<Login> logins = new CopyOnWriteArrayList<>();

  public void add(Login login) {
    logins.add(login);
  }

  public void retire(Login login) {
    login.retire();
    logins.remove(login);
  }

  public List<Login> all() {
    return new ArrayList<>(logins);
  }

  /**
   * The one through which the application connected last comes first: its password is the likeliest
   * to work.
   */
  public List<Login> latestFirst() {
    Map<Login, Long> idle = new HashMap<>();
    long now = System.nanoTime();
    logins.forEach(login -> idle.put(login, now - login.endpoint.credentials.workedAt));
    return idle.keySet().stream().sorted(Comparator.comparing(idle::get)).collect(toList());
  }

  public @Nullable Login of(Endpoint endpoint) {
    return logins.stream().filter(login -> login.endpoint == endpoint).findAny().orElse(null);
  }

  public List<Login> of(Guard guard) {
    return latestFirst().stream()
        .filter(login -> login.uses(guard) && login.refusal() == null)
        .collect(toList());
  }

  /** Why lookups are refused on every login of the guard, or null if some login is not refused. */
  public @Nullable String refusalOf(Guard guard) {
    String refusal = null;
    for (Login login : logins) {
      if (login.uses(guard) && (refusal = login.refusal()) == null) {
        break;
      }
    }
    return refusal;
  }

  /**
   * An idle login is kept: dropping it would cost the next request its filter, and the table
   * another scan.
   */
  public boolean isObsolete(Login login) {
    ConnectionProfile profile = login.profile();
    boolean databaseClosed =
        profile.closesWithLastConnection() && (profile.isInProcess() || profile.isInMemory());
    boolean covered = logins.stream().anyMatch(other -> other != login && other.covers(login));
    return login.isUndeployed()
        || (login.isIdle() && (covered || databaseClosed))
        || (login.isIdleFor(DISPOSABLE_IDLE_LIMIT) && login.endpoint.isDisposable());
  }

  /**
   * A password that is no newer than a refused one would be refused too, and count towards locking
   * the account.
   */
  public void shareRefusal(Login refused, SQLException refusal) {
    long workedAt = refused.endpoint.credentials.workedAt;
    for (Login login : logins) {
      if (login.profile().user().equals(refused.profile().user())
          && login.endpoint.credentials.workedAt - workedAt < 0) {
        login.endpoint.credentials.refuse(refusal);
      }
    }
  }
}
