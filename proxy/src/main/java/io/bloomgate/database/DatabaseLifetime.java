package io.bloomgate.database;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bloomgate.build.Builds;
import io.bloomgate.dialect.Dialect;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows a database that ends with the application's last connection, as an embedded one may.
 * Bloomgate's own connections must neither keep it open nor open it again.
 */
public final class DatabaseLifetime {
  /** Stands for one connection of the application, and must not keep it from being collected. */
  public interface Member {
    /** Lets go of the engine if the application has dropped the connection without closing it. */
    void endIfCollected();
  }

  private final Builds builds;
  private final Set<Member> connections = ConcurrentHashMap.newKeySet();

  /** Shared by our own connections, so that the application's last close can wait them out. */
  private final ReentrantReadWriteLock ownConnections = new ReentrantReadWriteLock();

  private volatile @Nullable Member lastClosing;
  private Runnable resumeBuilds = () -> {};
  private boolean openedBefore;
  private Dialect.@Nullable Incarnation incarnation;
  private volatile BooleanSupplier isOpen = () -> true;

  public DatabaseLifetime(Builds builds) {
    this.builds = builds;
  }

  /** To be held while a connection of ours is open. */
  public Lock ownUse() {
    return ownConnections.readLock();
  }

  /** A connection of ours must not open a database that the application has closed. */
  public boolean mayConnect() {
    return lastClosing == null && isOpen.getAsBoolean();
  }

  void endCollected() {
    connections.forEach(Member::endIfCollected);
  }

  /** Returns whether the database has been closed and opened again since the last connection. */
  public synchronized boolean opened(
      Member connection, ConnectionProfile profile, Dialect.@Nullable Incarnation now) {
    boolean reopened =
        openedBefore
            && (now != null
                ? incarnation == null || !now.isSameAs(incarnation)
                : connections.isEmpty()
                    && profile.closesWithLastConnection()
                    && profile.isInMemory());
    if (profile.isInProcess() && !profile.isInMemory()) {
      isOpen = now == null ? () -> !connections.isEmpty() : now::isOpen;
    }
    openedBefore = true;
    incarnation = now;
    connections.add(connection);
    return reopened;
  }

  /**
   * Before the last connection is closed, this waits for ours, so that the database ends with it.
   */
  public void closing(Member connection) {
    synchronized (this) {
      if (!connections.remove(connection) || !connections.isEmpty() || lastClosing != null) {
        return;
      }
      lastClosing = connection;
    }
    Runnable resume = builds.pause();
    synchronized (this) {
      resumeBuilds = resume;
    }
    try {
      if (ownConnections.writeLock().tryLock(5, SECONDS)) {
        ownConnections.writeLock().unlock();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  public void closed(Member connection) {
    Runnable resume;
    synchronized (this) {
      connections.remove(connection);
      if (!connection.equals(lastClosing)) {
        return;
      }
      lastClosing = null;
      resume = resumeBuilds;
    }
    resume.run();
  }
}
