package io.bloomgate.writers;

import io.bloomgate.config.Settings;
import io.bloomgate.config.Writers;
import io.bloomgate.database.Connector;
import io.bloomgate.database.Peers;
import io.bloomgate.database.RefusedPeers;
import io.bloomgate.sql.Syntax;
import io.bloomgate.writers.feed.Feed;
import io.bloomgate.writers.redis.RedisPeers;
import io.bloomgate.writers.roster.Rosters;

/** Chooses, by the {@code writers} setting, how a database's other writers are followed. */
public final class PeersByWriters {
  private PeersByWriters() {}

  /** Serves as the {@link Peers.Source}. */
  public static Peers peersOf(
      Syntax.Family family,
      String identity,
      String label,
      Connector connector,
      Settings settings,
      Runnable onRedefinition) {
    if (settings.writers() == Writers.REDIS) {
      return RedisPeers.on(family, label, connector, settings);
    }

    if (settings.writers() == Writers.ANY) {
      return family == Syntax.Family.H2
          ? new RefusedPeers(Feed.NO_LOG)
          : new Feed(family, label, connector, settings, onRedefinition);
    }

    return Rosters.on(family, identity, label, connector, settings.lease());
  }
}
