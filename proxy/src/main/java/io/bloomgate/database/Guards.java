package io.bloomgate.database;

import io.bloomgate.config.GuardSettings;
import io.bloomgate.config.Mode;
import io.bloomgate.config.Settings;
import io.bloomgate.config.Writers;
import io.bloomgate.dialect.Trait;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.GuardTarget;
import io.bloomgate.route.CurrentSchema;
import io.bloomgate.runtime.Log;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes the guards that a database's logins ask for, and removes them with their last login.
 * Callers of those two hold the lock for enrolling.
 */
public final class Guards {
  private final ConnectionProfile server;
  private final SharedResources shared;
  private final CurrentSchema schema;
  private final Logins logins;
  private final Seats seats;
  private final Owner owner;
  private @Nullable Writers writers;

  /** Hears of the guards that come and go. */
  public interface Owner extends Guard.Owner {
    void added(Guard guard);

    void removed(Guard guard);
  }

  public Guards(
      ConnectionProfile server,
      SharedResources shared,
      CurrentSchema schema,
      Logins logins,
      Seats seats,
      Owner owner) {
    this.server = server;
    this.shared = shared;
    this.schema = schema;
    this.logins = logins;
    this.seats = seats;
    this.owner = owner;
  }

  /**
   * A standby joins too: it can be promoted while a connection is open, and peers must then expect
   * that connection's writes.
   */
  public static boolean joinsRoster(ConnectionProfile profile, GuardTarget target) {
    return profile.dialect != null
        && (profile.refusal() == null || profile.isStandby())
        && target.refusal == null;
  }

  /** Makes the login's guards and takes their seats. */
  public void add(Login login, Function<GuardTarget, String> schemas) {
    ConnectionProfile profile = login.profile();
    List<Guard> used = new ArrayList<>();
    logins.add(login);
    for (GuardSettings wanted : login.settings.guards()) {
      GuardTarget target = new GuardTarget(wanted, profile.syntax());
      boolean joins = joinsRoster(profile, target) && login.whyNoOwnConnections() == null;
      String storedIn = schemas.apply(target);
      String database = wanted.database();
      Guard guard =
          database == null || login.endpoint.url.contains(database)
              ? guardFor(wanted, target, namespace(profile, storedIn), login)
              : null;
      if (guard != null) {
        used.add(guard);
      }
      if (joins && (guard == null || !seats.seatIfNew(guard, storedIn))) {
        seats.announce(login, target.seatIn(storedIn));
      }
    }
    login.use(used.toArray(new Guard[0]));
  }

  private static String namespace(ConnectionProfile profile, String schema) {
    if (!profile.traits().contains(Trait.SCHEMAS_ARE_DATABASES)) {
      return "";
    }
    List<String> path = profile.path();
    return !schema.isEmpty() || path.isEmpty() ? schema : path.get(0);
  }

  private @Nullable Guard guardFor(
      GuardSettings wanted, GuardTarget target, String namespace, Login login) {
    List<Guard> guards = new ArrayList<>(schema.guards());
    for (Guard guard : guards) {
      if (guard.settings.name().equalsIgnoreCase(wanted.name())
          && guard.namespace.equals(namespace)) {
        if (guard.target.isSameAs(target)) {
          return guard;
        }
        Log.warn(
            "guard "
                + wanted.name()
                + " already guards "
                + guard.target
                + " on "
                + guard.database
                + "; give the other one a name of its own");
        return null;
      }
    }
    Guard guard = newGuard(wanted, target, namespace, login);
    owner.added(guard);
    guards.add(guard);
    schema.update(known -> known.withGuards(guards));

    return guard;
  }

  /** Makes a guard, and starts nothing for it. */
  public Guard newGuard(GuardSettings wanted, GuardTarget target, String namespace, Login login) {
    Settings all = login.settings;
    String unsupported = target.refusal;
    if (server.dialect == null) {
      unsupported = "only H2, PostgreSQL, MySQL and MariaDB can be guarded; lookups are measured";
    } else if (!agreesOn(all)) {
      unsupported = "another connection to this database has another value for writers; set one";
    }
    Guard.Setup setup =
        new Guard.Setup(
            server.label,
            all,
            login.profile().isInProcess(),
            shared.budget(all.maxMemory()),
            shared.clock);
    return new Guard(wanted, target, namespace, unsupported, setup, owner);
  }

  /** The first login with a guard chooses how the database's writers are followed. */
  private boolean agreesOn(Settings settings) {
    Writers wanted = settings.writers() == null ? Writers.THIS_JVM : settings.writers();
    writers = writers == null ? wanted : writers;
    return writers == wanted;
  }

  /** Switches the login's guards if the settings file has another mode than before. */
  public void followMode(Login login) {
    login.settings.modeWatch().poll(Log::info, Log::warn);
    Mode mode = login.settings.mode();
    if (mode != login.followedMode) {
      login.followedMode = mode;
      owner.switchMode(
          () -> schema.guards().stream().filter(login::uses).forEach(guard -> guard.setMode(mode)));
    }
  }

  /** Retires a login. Returns whether references to its driver must be dropped. */
  public boolean remove(Login login) {
    logins.retire(login);
    List<Login> others = logins.all();
    List<Guard> kept = new ArrayList<>();
    for (Guard guard : schema.guards()) {
      if (others.stream().anyMatch(other -> other.uses(guard))) {
        kept.add(guard);
      } else {
        seats.remove(guard);
        owner.removed(guard);
      }
    }
    ClassLoader loader = login.endpoint.sourceType.getClassLoader();
    if (kept.size() == schema.guards().size()
        && others.stream()
            .anyMatch(
                other ->
                    !login.endpoint.isDisposable()
                        || other.endpoint.sourceType.getClassLoader() == loader)) {
      return false;
    }
    schema.update(known -> known.withGuards(kept).forgotten());
    return true;
  }

  public void clear() {
    logins.all().forEach(logins::retire);
    writers = null;
    for (Guard guard : schema.guards()) {
      seats.remove(guard);
      owner.removed(guard);
    }
    schema.update(known -> known.withGuards(Collections.emptyList()).forgotten());
  }
}
