package io.bloomgate.database;

import io.bloomgate.build.BuildScheduler;
import io.bloomgate.build.Builds;
import io.bloomgate.build.DatabaseAccess;
import io.bloomgate.config.Mode;
import io.bloomgate.guard.Guard;
import io.bloomgate.guard.Status;
import io.bloomgate.route.CurrentSchema;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Passes what a guard or its operator asks for on to the builds, the logins and the recording. */
public final class GuardOwner implements Guards.Owner {
  private final CurrentSchema schema;
  private final Logins logins;
  private final Builds builds;
  private final DatabaseAccess access;
  private final GuardBeans beans;
  private final Measurements measurements;
  private final OtherClients otherClients;
  private final Function<Login, RowReader> newReader;
  private final Map<Login, RowReader> readers = new ConcurrentHashMap<>();

  GuardOwner(
      CurrentSchema schema,
      Logins logins,
      Builds builds,
      DatabaseAccess access,
      GuardBeans beans,
      Measurements measurements,
      OtherClients otherClients,
      Function<Login, RowReader> newReader) {
    this.otherClients = otherClients;
    this.newReader = newReader;
    this.schema = schema;
    this.logins = logins;
    this.builds = builds;
    this.access = access;
    this.beans = beans;
    this.measurements = measurements;
  }

  @Override
  public void added(Guard guard) {
    builds.add(guard, access);
  }

  @Override
  public void removed(Guard guard) {
    builds.remove(guard);
    beans.unregister(guard);
  }

  @Override
  public void buildIfDue(Guard guard) {
    builds.tell(guard, BuildScheduler::wake);
  }

  @Override
  public void renew(Guard guard) {
    builds.tell(guard, BuildScheduler::renew);
  }

  @Override
  public void rebuild(Guard guard) {
    logins.all().forEach(Login::allowAgain);
    if (guard.mode() == Mode.OFF) {
      // This process does not build while it is off, so a peer has to.
      guard.retireSharedFilter("an operator has ordered a rebuild");
    }
    builds.tell(guard, BuildScheduler::order);
  }

  @Override
  public double buildProgress(Guard guard) {
    return builds.progress(guard);
  }

  @Override
  public void discardAnswers() {
    schema.discardAnswers();
  }

  @Override
  public void stateChanged(Guard guard, Status status) {
    beans.stateChanged(guard, status);
    measurements.stateChanged(guard, status);
  }

  @Override
  public void switchMode(Runnable change) {
    measurements.betweenIntervals(change);
  }

  @Override
  public @Nullable String refusalOf(Guard guard) {
    return logins.refusalOf(guard);
  }

  @Override
  public @Nullable String warningOf(Guard guard) {
    for (Login login : logins.all()) {
      String doubt = login.pooler != null && login.uses(guard) ? login.pooler.doubt() : null;
      if (doubt != null) {
        return doubt;
      }
    }
    return otherClients.warning();
  }

  @Override
  public void readBack(Guard guard) {
    List<Login> usable = logins.of(guard);
    readers.keySet().removeIf(Login::isRetired);
    if (usable.isEmpty()) {
      RowReader.giveUp(guard, "no account could read back rows with unknown keys");
      return;
    }
    // A reader that has a connection is preferred to one that would have to log in.
    readers
        .computeIfAbsent(
            usable.stream().filter(readers::containsKey).findFirst().orElse(usable.get(0)),
            newReader)
        .wake(guard);
  }

  @Override
  public boolean mayReadBack(Guard guard) {
    return logins.all().stream().noneMatch(login -> login.profile().quota.queriesPerHour != 0);
  }
}
