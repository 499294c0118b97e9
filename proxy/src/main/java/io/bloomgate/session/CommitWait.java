package io.bloomgate.session;

import io.bloomgate.config.Settings;
import io.bloomgate.config.Writers;
import io.bloomgate.sql.Control;
import io.bloomgate.sql.Definition;
import io.bloomgate.sql.Plan;
import java.sql.SQLException;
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

  /**
   * Whether the server has rejected the statement. After other errors it may have been committed.
   */
  static boolean isRejection(Throwable failure) {
    return failure instanceof SQLException
        && String.valueOf(((SQLException) failure).getSQLState()).matches("(2|4|P0).*");
  }

  /**
   * Whether the statement may commit a transaction that is open, or stand next to one that commits
   * by itself.
   *
   * @param alone whether it is the only statement of its trip
   */
  static boolean mayCommit(
      Plan plan, boolean alone, boolean commitsImplicitly, SessionTables tables) {
    for (Control control : plan.controls) {
      switch (control.kind) {
        case COMMIT:
        case AUTOCOMMIT_ON:
          return true;
        case ROLLBACK:
        case AUTOCOMMIT_OFF:
          if (!alone) {
            return true;
          }
          break;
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
        && (plan.callsProcedure
            || plan.unknown != null
            || plan.definitions.stream()
                .anyMatch(
                    ddl ->
                        ddl.kind != Definition.Kind.CREATE_TEMPORARY_TABLE
                            && !tables.dropsTemporary(ddl)));
  }
}
