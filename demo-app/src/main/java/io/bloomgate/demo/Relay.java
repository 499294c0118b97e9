package io.bloomgate.demo;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Simulates a distant database: a port on loopback that holds each request back for a while. */
final class Relay implements AutoCloseable {
  private final ServerSocket listener =
      new ServerSocket(0, 200, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
  private final InetSocketAddress database;
  private final Duration delay;

  Relay(InetSocketAddress database, Duration delay) throws IOException {
    this.database = database;
    this.delay = delay;
    start(this::accept);
  }

  int port() {
    return listener.getLocalPort();
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        join(listener.accept());
      } catch (IOException e) {
        // The relay was closed, or this client has been turned away and will say so.
      }
    }
  }

  private void join(Socket client) throws IOException {
    Socket server = new Socket();
    try {
      server.connect(database);
      server.setTcpNoDelay(true);
      client.setTcpNoDelay(true);
    } catch (IOException e) {
      client.close();
      server.close();
      throw e;
    }
    start(() -> copy(client, server, delay.toNanos()));
    start(() -> copy(server, client, 0));
  }

  private static void copy(Socket from, Socket to, long delayNanos) {
    byte[] buffer = new byte[1 << 16];
    try (from;
        to) {
      InputStream in = from.getInputStream();
      for (int count; (count = in.read(buffer)) >= 0; ) {
        long due = System.nanoTime() + delayNanos;
        while (due - System.nanoTime() > 0) {
          LockSupport.parkNanos(due - System.nanoTime());
        }
        to.getOutputStream().write(buffer, 0, count);
      }
    } catch (IOException e) {
      // One side has hung up, and now the other knows.
    }
  }

  private static void start(Runnable task) {
    Thread thread = new Thread(task, "demo-relay");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  @Override
  public String toString() {
    return "the relay";
  }
}
