package io.bloomgate.database;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.config.Mode;
import io.bloomgate.config.Settings;
import io.bloomgate.config.Writers;
import io.bloomgate.dialect.Quota;
import io.bloomgate.dialect.SessionState;
import io.bloomgate.guard.Guard;
import io.bloomgate.route.Scope;
import io.bloomgate.runtime.RecentlyUsed;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One {@link Endpoint} on one server. */
public final class Login {
  private static final long IDLE_LIMIT = MINUTES.toNanos(5);

  /** Queries a second that checking a kept connection takes, besides the roster's polls. */
  private static final int REVIEW_QUERIES = 4;

  private static final int LOGIN_QUERIES = 40;

  private static final String MOVES_SESSIONS =
      "a pooler or proxy, such as PgBouncer in transaction mode, can move this connection to another"
          + " session or server unseen, and an advisory lock means nothing there; set direct-url to a JDBC URL that leads past it";

  public final Endpoint endpoint;

  public final Settings settings;

  /** Null unless {@code direct-url} applies. */
  public final @Nullable PoolerWatch pooler;

  public final AtomicInteger sessions = new AtomicInteger();
  public final LoginPace pace = new LoginPace(System::nanoTime);

  /** When the application last opened or closed a connection. */
  public volatile long lastUsed = System.nanoTime();

  /** The mode of the settings that its guards were last given. */
  volatile Mode followedMode;

  private final RecentlyUsed<Scope> scopes = new RecentlyUsed<>(1 << 18);
  private volatile ConnectionProfile profile;
  private volatile long profileReadAt = System.nanoTime();
  private volatile @Nullable Boolean movesSessions;
  private volatile @Nullable String refusal;
  private volatile Guard[] guards = {};
  private volatile boolean retired;

  public Login(Endpoint endpoint, ConnectionProfile profile) {
    this.endpoint = endpoint;

    this.settings = endpoint.settings;
    followedMode = settings.mode();
    this.profile = profile;
    pooler =
        endpoint.directUrl == null || profile.dialect == null ? null : new PoolerWatch(settings);
    judge();
  }

  public ConnectionProfile profile() {
    return profile;
  }

  /** Why nothing may be answered on this login's connections, or null. */
  public @Nullable String refusal() {
    return refusal;
  }

  /** Whether lookups on this login's connections may be answered now. */
  public boolean mayAnswer() {
    return refusal == null && (pooler == null || pooler.agrees());
  }

  /** Takes in what a connection of ours has just seen. Returns whether the refusal has changed. */
  public boolean learn(ConnectionProfile now) {
    profile = now;
    profileReadAt = System.nanoTime();
    return judge();
  }

  /** Whether its URL led to this server the last time. */
  public boolean isLatest() {
    return profile.identity.equals(endpoint.latestServer);
  }

  /** Whether the check for a proxy that moves sessions has yet to run. */
  public boolean mayMoveSessions() {
    return !Boolean.FALSE.equals(movesSessions);
  }

  /** Returns whether the refusal has changed. */
  public boolean movesSessions(boolean found) {
    movesSessions = found;
    return judge();
  }

  /** Returns whether the refusal has changed. */
  synchronized boolean judge() {
    String before = refusal;
    refusal = profile.refusal() != null ? profile.refusal() : whyNoOwnConnections();
    if (refusal == null && pooler != null && pooler.isElsewhere()) {
      refusal = PoolerWatch.DISAGREES;
    }
    Quota quota = profile.quota;
    long logins = quota.loginsPerHour == 0 ? Long.MAX_VALUE : quota.loginsPerHour / 10;
    pace.allowPerHour(
        lacksQuota() ? Math.min(logins, quota.queriesPerHour / 10 / LOGIN_QUERIES) : logins);
    return !Objects.equals(before, refusal);
  }

  /** Why connections of ours would do harm here, or null. */
  public @Nullable String whyNoOwnConnections() {
    if (lacksQuota()) {
      return "the account may send "
          + profile.quota.queriesPerHour
          + " queries an hour, and Bloomgate's polls would take more than a tenth of that; set"
          + " MAX_QUERIES_PER_HOUR to 0 or to at least "
          + quotaNeeded()
          + ", then call rebuild()";
    }
    return Boolean.TRUE.equals(movesSessions) ? MOVES_SESSIONS : null;
  }

  private boolean lacksQuota() {
    return profile.quota.queriesPerHour != 0 && profile.quota.queriesPerHour < quotaNeeded();
  }

  /**
   * The hourly quota of which Bloomgate uses a tenth. It polls four times per {@code max-lag}, or
   * five times per {@code lease} with two queries each. With {@code feed.user} this account only
   * builds, for which 25 logins are allowed.
   */
  private long quotaNeeded() {
    if (settings.writers() == Writers.ANY && settings.feedUser() != null) {
      return 10 * 25 * LOGIN_QUERIES;
    }
    double polls =
        settings.writers() == Writers.ANY
            ? 4e9 / settings.maxLag().toNanos()
            : 10e9 / settings.lease().toNanos();
    return Math.round(10 * 3600 * (polls + REVIEW_QUERIES));
  }

  /** Whether it is refused, and it is time to see whether the cause has gone. */
  public boolean takeRecheck() {
    long every = SECONDS.toNanos(profile.isStandby() ? 3 : 30);
    if (refusal == null || guards.length == 0 || System.nanoTime() - profileReadAt < every) {
      return false;
    }
    profileReadAt = System.nanoTime();
    return true;
  }

  /** An operator has ordered a rebuild, and may have mended whatever stopped our logins. */
  public void allowAgain() {
    endpoint.credentials.allowAgain();
    pace.reset();
    profileReadAt = System.nanoTime() - MINUTES.toNanos(1);
  }

  public Scope scopeOf(SessionState state) {
    String key =
        Arrays.asList(
                state.identity,
                state.scope,
                state.path,
                state.shadowed,
                state.answerable,
                state.syntax == null
                    ? null
                    : state.syntax.backslashEscapes + "" + state.syntax.ansiQuotes)
            .toString();
    Scope scope = scopes.get(key);
    if (scope == null) {
      scope = new Scope(state);
      scopes.put(key, scope);
    }
    return scope;
  }

  public void use(Guard[] configured) {
    guards = configured;
  }

  public boolean uses(Guard guard) {
    for (Guard own : guards) {
      if (own == guard) {
        return true;
      }
    }
    return false;
  }

  /** Whether a guard is on. In the other modes the application is measured as it is. */
  public boolean hasGuardOn() {
    for (Guard guard : guards) {
      if (guard.mode() == Mode.ON) {
        return true;
      }
    }
    return false;
  }

  /** Whether this login, being in use, brings every guard that the other does. */
  public boolean covers(Login other) {
    return !isIdle() && Arrays.stream(other.guards).allMatch(this::uses);
  }

  public void retire() {
    retired = true;
    if (isLatest()) {
      endpoint.retired = true;
    }
    guards = new Guard[0];
  }

  public boolean isRetired() {
    return retired;
  }

  public boolean isIdle() {
    return isIdleFor(IDLE_LIMIT);
  }

  public boolean isIdleFor(long nanos) {
    return sessions.get() == 0 && System.nanoTime() - lastUsed > nanos;
  }

  public boolean isUndeployed() {
    return sessions.get() == 0 && endpoint.isUndeployed();
  }
}
