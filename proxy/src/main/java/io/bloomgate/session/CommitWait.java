package io.bloomgate.session;

import io.bloomgate.config.Settings;
import io.bloomgate.config.Writers;
import io.bloomgate.sql.Control;
import io.bloomgate.sql.Plan;
import java.util.concurrent.locks.LockSupport;

/**
 * The {@code commit-wait} setting. A process answers only while it is less than {@code max-lag}
 * behind the change log, so that long after a commit, every process finds its keys.
 */
public final class CommitWait {
  private final long nanos;

  public CommitWait(Settings settings) {
    nanos =
        settings.commitWait() && settings.writers() == Writers.ANY
            ? settings.maxLag().toNanos()
            : 0;
  }

  /**
   * Call it after a commit that may have added a key. An interrupt does not cut the wait short: the
   * commit has happened, and cannot be failed.
   */
  public void run() {
    if (nanos == 0) {
      return;
    }
    boolean interrupted = false;
    for (long end = System.nanoTime() + nanos; end - System.nanoTime() > 0; ) {
      interrupted |= Thread.interrupted();
      LockSupport.parkNanos(end - System.nanoTime());
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Whether the statement may commit a transaction that is open. */
  static boolean mayCommit(Plan plan, boolean commitsImplicitly) {
    for (Control control : plan.controls) {
      switch (control.kind) {
        case COMMIT:
        case AUTOCOMMIT_ON:
          return true;
        case BEGIN:
        case LOCK_TABLES:
        case UNLOCK_TABLES:
          if (commitsImplicitly) {
            return true;
          }
          break;
        default:
          break;
      }
    }
    return commitsImplicitly
        && (plan.callsProcedure || plan.unknown != null || !plan.definitions.isEmpty());
  }
}
