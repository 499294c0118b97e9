package io.bloomgate.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** A loopback TCP relay in front of a server, so that a test can break the network between. */
public final class Relay implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final int serverPort;
  private final ServerSocket listener = new ServerSocket(0, 50, LOOPBACK);
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicLong requests = new AtomicLong();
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
    return database.url().replace(":" + serverPort + "/", ":" + port() + "/");
  }

  /** How many times the first client has sent something. Later ones may be Bloomgate's own. */
  public long requests() {
    return requests.get();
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

  /** Closes both ends of every open connection. */
  public void cut() {
    sockets.forEach(this::hangUp);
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
    cut();
    thaw();
  }

  private void acceptClients() {
    try {
      connect(listener.accept(), requests::incrementAndGet);
      while (true) {
        connect(listener.accept(), () -> {});
      }
    } catch (IOException closed) {
      cut();
    }
  }

  private void connect(Socket client, Runnable onRequest) {
    sockets.add(client);
    if (refusing) {
      hangUp(client);
      return;
    }
    try {
      Socket server = new Socket(LOOPBACK, serverPort);
      sockets.add(server);
      spawn(() -> forward(client, server, onRequest));
      spawn(() -> forward(server, client, () -> {}));
    } catch (IOException serverDown) {
      hangUp(client);
    }
  }

  private void forward(Socket from, Socket to, Runnable onRead) {
    byte[] buffer = new byte[16384];
    try {
      to.setTcpNoDelay(true);
      for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
        onRead.run();
        awaitThaw();
        to.getOutputStream().write(buffer, 0, length);
      }
    } catch (IOException expected) {
      // A reset ends the connection as a hang-up does.
    }
    awaitThaw();
    hangUp(from);
    hangUp(to);
  }

  private synchronized void awaitThaw() {
    try {
      while (frozen) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void hangUp(Socket socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException expected) {
      // It is closed either way.
    }
  }

  private static void spawn(Runnable task) {
    Thread thread = new Thread(task, "test-relay");
    thread.setDaemon(true);
    thread.start();
  }
}
