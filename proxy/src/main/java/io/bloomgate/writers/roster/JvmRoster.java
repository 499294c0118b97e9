package io.bloomgate.writers.roster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.database.Peers;
import io.bloomgate.runtime.Background;
import io.bloomgate.runtime.Log;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.StandardMBean;
import org.jspecify.annotations.Nullable;

/**
 * The roster of a database without advisory locks. It finds the copies of Bloomgate in this JVM,
 * whose class loaders share little but the platform MBeanServer.
 *
 * <p>A seat is an MBean. A newcomer registers its own and then makes every peer look again, so no
 * peer still answers when {@link #join} returns. Nothing needs polling, and no write is held. The
 * names and the {@code run} operation are a protocol between releases.
 */
public final class JvmRoster implements Peers {
  private static final String PEER =
      "another copy of Bloomgate in this JVM writes this column; answers resume once it has been"
          + " shut down, or share one copy between the applications";

  private final String database;
  private final long lease;
  private final Background threads;
  private final RosterListeners listeners;
  private final ReentrantLock lock = new ReentrantLock();
  private final Map<String, JvmSeat> seats = new HashMap<>();
  private boolean closed;

  public JvmRoster(String database, String label, Duration lease) {
    this.database = database;
    this.lease = lease.toNanos();
    threads = new Background("roster " + label);
    listeners = new RosterListeners(threads);
  }

  @Override
  public Seat join(String column, Runnable onChange) {
    JvmSeat seat;
    lock.lock();
    try {
      seat = seats.computeIfAbsent(column, JvmSeat::new);
      seat.register();
    } finally {
      lock.unlock();
    }
    seat.run();
    seat.alertPeers();
    listeners.add(seat, onChange);
    return seat;
  }

  @Override
  public void admitWrite() {}

  @Override
  public void close() {
    List<JvmSeat> left;
    lock.lock();
    try {
      closed = true;
      left = new ArrayList<>(seats.values());
      left.forEach(JvmSeat::unregister);
    } finally {
      lock.unlock();
    }
    left.forEach(JvmSeat::alertPeers);
    threads.close(2_000, true);
  }

  private static MBeanServer server() {
    return ManagementFactory.getPlatformMBeanServer();
  }

  private final class JvmSeat implements Seat, Runnable {
    private final String prefix;
    private volatile long term;
    private volatile String doubt = Lease.CLOSED;
    private @Nullable ObjectName name;
    private long terms;
    private boolean peerInSight;
    private long quietFrom = System.nanoTime();

    JvmSeat(String column) {
      // A digest is valid in an ObjectName whatever the column is called.
      UUID digest = UUID.nameUUIDFromBytes((database + "\n" + column).getBytes(UTF_8));
      prefix = "io.bloomgate.internal:type=Seat,version=1,column=" + digest;
    }

    @Override
    public long term() {
      return term;
    }

    @Override
    public String doubt() {
      return doubt;
    }

    @Override
    public boolean isJoining() {
      return false;
    }

    /** Looks for peers. They call this, through the MBean, when they come and go. */
    @Override
    public void run() {
      lock.lock();
      try {
        if (name != null) {
          look();
        }
      } catch (JMException | RuntimeException e) {
        suspend(e);
      } finally {
        lock.unlock();
      }
      listeners.tell();
    }

    private void look() throws JMException {
      if (!peers().isEmpty()) {
        peerInSight = true;
        suspend(PEER);
      } else if (peerInSight) {
        // The writes that the peer had under way get one lease to commit before the next scan.
        peerInSight = false;
        quietFrom = System.nanoTime() + lease;
        suspend(Lease.PEER_LEFT);
        threads.inOrder(lease, this);
      } else if (term == 0 && System.nanoTime() - quietFrom >= 0) {
        term = ++terms;
        doubt = "";
      }
    }

    void register() {
      if (name != null || closed) {
        return;
      }
      try {
        ObjectName own = new ObjectName(prefix + ",copy=" + UUID.randomUUID());
        name = server().registerMBean(new StandardMBean(this, Runnable.class), own).getObjectName();
      } catch (JMException | RuntimeException e) {
        suspend(e);
      }
    }

    void unregister() {
      suspend(Lease.CLOSED);
      try {
        if (name != null) {
          server().unregisterMBean(name);
        }
      } catch (JMException | RuntimeException e) {
        Log.error("Cannot unregister " + name, e);
      }
      name = null;
    }

    /** Never under the lock: two copies that alert each other would deadlock. */
    void alertPeers() {
      try {
        for (ObjectName peer : peers()) {
          try {
            server().invoke(peer, "run", null, null);
          } catch (InstanceNotFoundException expected) {
            // It has just left.
          }
        }
      } catch (JMException | RuntimeException e) {
        Log.error("Cannot alert the other copies of Bloomgate in this JVM; they may be misled", e);
      }
    }

    private Set<ObjectName> peers() throws JMException {
      Set<ObjectName> seated = server().queryNames(new ObjectName(prefix + ",*"), null);
      seated.remove(name);
      return seated;
    }

    private void suspend(Exception cause) {
      suspend(
          "cannot look for other copies of Bloomgate through JMX ("
              + Log.describe(cause)
              + "); allow it to use the platform MBeanServer");
    }

    private void suspend(String why) {
      doubt = why;
      term = 0;
    }
  }
}
