package io.bloomgate.cli;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.bloomgate.Vendors;
import io.bloomgate.catalog.Column;
import io.bloomgate.check.DryRun.Forecast;
import io.bloomgate.config.Settings;
import io.bloomgate.config.Writers;
import io.bloomgate.database.Peers;
import io.bloomgate.database.RefusedPeers;
import io.bloomgate.dialect.Dialect;
import io.bloomgate.writers.feed.ChangeLog;
import io.bloomgate.writers.feed.Finding;
import io.bloomgate.writers.redis.RedisCheck;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checks what the {@code writers} setting needs beyond the table: Redis, or the change log. */
final class OtherWriters {
  /** What was found that keeps no guard from arming. */
  final List<String> notes = new ArrayList<>();

  /** For an administrator to run, in order and without semicolons. */
  final List<String> sql = new ArrayList<>();

  private final Settings settings;
  private final Target target;
  private final List<Forecast> forecasts;

  OtherWriters(Settings settings, Target target, List<Forecast> all) {
    this.settings = settings;
    this.target = target;
    forecasts = all.stream().filter(forecast -> forecast.column != null).collect(toList());
  }

  /** Refuses the guards whose writers could not be followed. */
  void check(Connection connection) throws InputException, SQLException {
    if (forecasts.isEmpty()) {
      return;
    }
    Dialect dialect = Objects.requireNonNull(Vendors.dialectOf(connection));
    String refusal = refusalOfDatabase(dialect);
    if (refusal != null) {
      refuseAll(refusal);
    } else if (settings.writers() == Writers.ANY) {
      checkChangeLog(Objects.requireNonNull(Vendors.changeLogOf(dialect)));
    } else if (settings.writers() == Writers.REDIS) {
      checkRedis();
    }
  }

  /** Peers open nothing until they are joined. */
  private @Nullable String refusalOfDatabase(Dialect dialect) {
    try (Peers peers =
        Vendors.peersOf(
            dialect,
            "check",
            "check",
            () -> {
              throw new SQLException("check joins no roster");
            },
            settings,
            () -> {})) {
      return peers instanceof RefusedPeers ? ((RefusedPeers) peers).refusal() : null;
    }
  }

  private void checkRedis() {
    for (RedisCheck.Finding finding : RedisCheck.run(settings)) {
      if (finding.isFault) {
        refuseAll(finding.text);
      } else {
        notes.add(finding.text);
      }
    }
  }

  private void checkChangeLog(ChangeLog.Source log) throws InputException {
    try (Connection feed = target.connectAs(settings.feedUser(), settings.feedPassword())) {
      List<Column> columns = new ArrayList<>();
      for (Forecast forecast : forecasts) {
        Column column = Objects.requireNonNull(forecast.column);
        columns.add(column);
        List<Finding> own = log.findings(feed, settings, Collections.singleton(column), false);
        if (!own.isEmpty()) {
          forecast.refuse(own.stream().map(finding -> finding.problem).collect(joining("\n")));
        }
      }
      // Asked together, since one publication serves all the tables.
      log.findings(feed, settings, columns, false).forEach(finding -> sql.addAll(finding.sql));
    } catch (SQLException e) {
      refuseAll(
          "the change log's setup could not be read ("
              + target.describe(e)
              + "); check feed.user and feed.password");
    }
  }

  private void refuseAll(String reason) {
    forecasts.forEach(forecast -> forecast.refuse(reason));
  }
}
