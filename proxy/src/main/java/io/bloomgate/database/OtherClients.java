package io.bloomgate.database;

import org.jspecify.annotations.Nullable;

/**
 * Sessions of the application's account that are not this process's. While there is no peer, they
 * may be instances without Bloomgate, as during the first deploy.
 */
final class OtherClients {
  /** The server goes on listing a closed connection for a moment, so one look is not enough. */
  private static final int LOOKS = 2;

  private volatile int looksInARow;

  /** Called every few seconds, by one thread. */
  void counted(long sessions) {
    looksInARow = sessions > 0 ? Math.min(looksInARow + 1, LOOKS) : 0;
  }

  @Nullable String warning() {
    return looksInARow < LOOKS
        ? null
        : "another client without Bloomgate is connected to this database with the same account, and keys that it writes are not seen; if it writes, keep mode = shadow until it has gone and then rebuild, or set writers = any";
  }
}
