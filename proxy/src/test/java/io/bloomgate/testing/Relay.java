package io.bloomgate.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ObjIntConsumer;
import java.util.regex.Pattern;

/**
 * A loopback TCP relay in front of a server, so that a test can break or move the network between.
 */
public final class Relay implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final ServerSocket listener = new ServerSocket(0, 50, LOOPBACK);
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final AtomicLong requests = new AtomicLong();
  private final AtomicLong roundTrips = new AtomicLong();
  private final AtomicLong replyBytes = new AtomicLong();
  private final AtomicInteger connections = new AtomicInteger();
  private final AtomicInteger ended = new AtomicInteger();
  private final AtomicReference<Pattern> silenceAt = new AtomicReference<>();
  private volatile ObjIntConsumer<byte[]> editor = (bytes, length) -> {};
  private volatile String exemption;
  private volatile int serverPort;
  private volatile int bytesPerSecond;
  private volatile boolean refusing;
  private boolean frozen;

  public Relay(int serverPort) throws IOException {
    this.serverPort = serverPort;
    spawn(this::acceptClients);
  }

  public static Relay to(TestDatabase database) throws IOException {
    return new Relay(database.port());
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** The database's URL, leading through this relay. */
  public String url(TestDatabase database) {
    return database.url().replace(":" + database.port() + "/", ":" + port() + "/");
  }

  /** As {@link #url}, and without TLS, so that the relay can read the statements. */
  public String plainTextUrl(TestDatabase database) {
    return url(database)
        + (database.server() == Server.MYSQL
            ? "?sslMode=DISABLED&allowPublicKeyRetrieval=true"
            : "");
  }

  /** How many times the first client has sent something. Later ones may be Bloomgate's own. */
  public long requests() {
    return requests.get();
  }

  /** How many times the first client has waited for the server. */
  public long roundTrips() {
    return roundTrips.get();
  }

  /** How much the servers have sent to all clients. */
  public long replyBytes() {
    return replyBytes.get();
  }

  /** How many connections have been closed, by either end. */
  public int ended() {
    return ended.get();
  }

  /** New connections go to this port, as after a change of DNS. Open ones stay where they are. */
  public void leadTo(int otherPort) {
    serverPort = otherPort;
  }

  /** Limits the speed of each connection's replies. Zero lifts the limit. */
  public void throttle(int limit) {
    bytesPerSecond = limit;
  }

  /**
   * A connection that sends this text from now on is spared by {@link #freeze} and {@link #cut}.
   */
  public void exemptWhoeverSends(String text) {
    exemption = text;
  }

  /** Lets a test change the bytes of each piece of a reply, in place. */
  public void editReplies(ObjIntConsumer<byte[]> edit) {
    editor = edit;
  }

  /** Holds back all traffic, hang-ups included, on old and new connections. */
  public synchronized void freeze() {
    frozen = true;
  }

  /** Delivers what was held back, and carries on. */
  public synchronized void thaw() {
    frozen = false;
    notifyAll();
  }

  /**
   * The open connections lose all their traffic for good, as behind a firewall that forgot them.
   */
  public void silence() {
    links.forEach(link -> link.silent = true);
  }

  /** As {@link #silence}, for the next connection whose request holds a match. */
  public void silenceWhoeverSends(String regex) {
    silenceAt.set(Pattern.compile(regex));
  }

  /** Waits until {@link #silenceWhoeverSends} has found its connection. */
  public void awaitSilenced() {
    Eventually.until("a connection sends " + silenceAt, () -> silenceAt.get() == null);
  }

  /** Closes both ends of every open connection. */
  public void cut() {
    links.stream().filter(link -> !link.exempt).forEach(Link::hangUp);
  }

  /** Hangs up on new connections until {@link #accept}. Open ones carry on. */
  public void refuse() {
    refusing = true;
  }

  public void accept() {
    refusing = false;
  }

  @Override
  public void close() throws IOException {
    refuse();
    listener.close();
    links.forEach(Link::hangUp);
    thaw();
  }

  private void acceptClients() {
    try {
      while (true) {
        Link link = new Link(listener.accept(), connections.incrementAndGet() == 1);
        links.add(link);
        link.open();
      }
    } catch (IOException closed) {
      links.forEach(Link::hangUp);
    }
  }

  /** One client's connection. */
  private final class Link {
    final Socket client;
    final Socket server = new Socket();
    final boolean first;
    volatile boolean silent;
    volatile boolean exempt;
    volatile boolean asking;

    Link(Socket client, boolean first) {
      this.client = client;
      this.first = first;
    }

    void open() {
      if (refusing) {
        hangUp();
        return;
      }
      try {
        server.connect(new InetSocketAddress(LOOPBACK, serverPort));
        spawn(() -> forward(client, server, this::request));
        spawn(() -> forward(server, client, this::reply));
      } catch (IOException serverDown) {
        hangUp();
      }
    }

    void request(byte[] bytes, int length) {
      requests.addAndGet(first ? 1 : 0);
      asking = true;
      Pattern wanted = silenceAt.get();
      String text = new String(bytes, 0, length, ISO_8859_1);
      if (exemption != null && text.contains(exemption)) {
        exempt = true;
      }
      if (wanted != null && wanted.matcher(text).find() && silenceAt.compareAndSet(wanted, null)) {
        silent = true;
      }
    }

    void reply(byte[] bytes, int length) {
      editor.accept(bytes, length);
      roundTrips.addAndGet(first && asking ? 1 : 0);
      asking = false;
      int limit = bytesPerSecond;
      if (limit != 0) {
        LockSupport.parkNanos(SECONDS.toNanos(length) / limit);
      }
      replyBytes.addAndGet(length);
    }

    void forward(Socket from, Socket to, ObjIntConsumer<byte[]> onRead) {
      byte[] buffer = new byte[16384];
      try {
        to.setTcpNoDelay(true);
        for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
          onRead.accept(buffer, length);
          awaitThaw();
          if (!silent) {
            to.getOutputStream().write(buffer, 0, length);
          }
        }
      } catch (IOException expected) {
        // A reset ends the connection as a hang-up does.
      }
      awaitThaw();
      if (!silent) {
        hangUp();
      }
    }

    void awaitThaw() {
      synchronized (Relay.this) {
        try {
          while (frozen && !exempt) {
            Relay.this.wait();
          }
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
        }
      }
    }

    void hangUp() {
      if (links.remove(this)) {
        ended.incrementAndGet();
      }
      try (client;
          server) {
        // Closing both is all there is to do.
      } catch (IOException expected) {
        // They are closed either way.
      }
    }
  }

  private static void spawn(Runnable task) {
    Thread thread = new Thread(task, "test-relay");
    thread.setDaemon(true);
    thread.start();
  }
}
