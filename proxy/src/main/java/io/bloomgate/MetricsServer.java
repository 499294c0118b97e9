package io.bloomgate;

import static java.net.HttpURLConnection.HTTP_BAD_METHOD;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.bloomgate.metrics.LatencyBuckets;
import io.bloomgate.runtime.Background;
import io.bloomgate.runtime.Log;
import io.prometheus.metrics.expositionformats.ExpositionFormatWriter;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Serves {@code /metrics} on the address of {@code metrics.listen}.
 *
 * <p>The client library's own {@code HTTPServer} is not used, because it sets system properties
 * that would cut off the long responses of the application's own {@code HttpServer}.
 */
final class MetricsServer {
  static final String LACKS_LIBRARY =
      "metrics.listen serves nothing; add io.prometheus:prometheus-metrics-exposition-textformats to"
          + " the class path, and use a Java runtime with the module jdk.httpserver";

  private static final long RETRY = SECONDS.toNanos(2);
  private static final long LONGEST_REQUEST = SECONDS.toNanos(10);
  private static final int THREADS = 2;

  private final InetSocketAddress address;
  private final Background threads = new Background("metrics");
  private final ExecutorService requests =
      Executors.newFixedThreadPool(THREADS, task -> Background.daemon(task, "metrics"));
  private @Nullable HttpServer server;
  private boolean closed;

  private MetricsServer(InetSocketAddress address) {
    this.address = address;
  }

  /** Returns at once, with a way to stop the server. */
  static Runnable start(InetSocketAddress unresolved) {
    LatencyBuckets.want();
    MetricsServer server = new MetricsServer(unresolved);
    // HttpServer's threads are daemons only if a daemon starts them.
    server.threads.start(() -> server.listen(true));
    return server::close;
  }

  private synchronized void listen(boolean first) {
    if (closed) {
      return;
    }
    String shown = address.getHostString() + ":" + address.getPort();
    try {
      server = bind();
      Log.info("serving /metrics on " + shown);
    } catch (IOException e) {
      if (first) {
        Log.warn(
            "metrics.listen cannot use "
                + shown
                + " ("
                + e.getMessage()
                + "), and keeps trying; free the port or name another address");
      }
      threads.later(RETRY, () -> listen(false));
    } catch (LinkageError e) {
      Log.warn(LACKS_LIBRARY);
    }
  }

  private HttpServer bind() throws IOException {
    InetSocketAddress resolved = new InetSocketAddress(address.getHostString(), address.getPort());
    // An HttpServer that fails to bind leaks its channel, so each try would cost a descriptor.
    try (ServerSocket trial = new ServerSocket()) {
      trial.bind(resolved);
    }
    ExpositionFormatWriter format = PrometheusTextFormatWriter.create();
    HttpServer http = HttpServer.create(resolved, 0);
    http.createContext("/metrics", exchange -> reply(exchange, format));
    http.setExecutor(request -> requests.execute(() -> serve(request)));
    http.start();
    return http;
  }

  private static void reply(HttpExchange exchange, ExpositionFormatWriter format)
      throws IOException {
    try {
      if (exchange.getRequestMethod().equals("GET")) {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        format.write(body, GuardCollector.collect());
        exchange.getResponseHeaders().set("Content-Type", format.getContentType());
        exchange.sendResponseHeaders(HTTP_OK, body.size());
        body.writeTo(exchange.getResponseBody());
      } else {
        exchange.sendResponseHeaders(HTTP_BAD_METHOD, -1);
      }
    } catch (RuntimeException e) {
      Log.error("the metrics could not be collected", e);
    } finally {
      exchange.close();
    }
  }

  /** The interrupt closes the connection of a client that stalls, and so frees the thread. */
  private void serve(Runnable request) {
    Runnable cancel = threads.inOrder(LONGEST_REQUEST, Thread.currentThread()::interrupt);
    try {
      request.run();
    } finally {
      cancel.run();
    }
  }

  private void close() {
    synchronized (this) {
      closed = true;
      if (server != null) {
        server.stop(0);
      }
    }
    requests.shutdownNow();
    threads.close(5_000, true);
  }
}
