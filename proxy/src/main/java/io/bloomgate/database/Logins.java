package io.bloomgate.database;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.stream.Collectors.toList;

import io.bloomgate.guard.Guard;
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

  void add(Login login) {
    logins.add(login);
  }

  void retire(Login login) {
    login.retire();
    logins.remove(login);
  }

  public List<Login> all() {
    return new ArrayList<>(logins);
  }

  /** The one that the application used last comes first: its password is the likeliest to work. */
  public List<Login> latestFirst() {
    Map<Login, Long> idle = new HashMap<>();
    long now = System.nanoTime();
    logins.forEach(login -> idle.put(login, now - login.lastUsed));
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

  /** Why no login of the guard can be answered on, or null if one can. */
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
   * Idleness alone is no cause: the next request would find no filter, and the table is scanned.
   */
  boolean isObsolete(Login login) {
    ConnectionProfile facts = login.facts();
    boolean databaseClosed =
        facts.closesWithLastConnection() && (facts.isInProcess() || facts.isInMemory());
    boolean covered = logins.stream().anyMatch(other -> other != login && other.covers(login));
    return login.isUndeployed()
        || (login.isIdle() && (covered || databaseClosed))
        || (login.isIdleFor(DISPOSABLE_IDLE_LIMIT) && login.endpoint.isDisposable());
  }
}
