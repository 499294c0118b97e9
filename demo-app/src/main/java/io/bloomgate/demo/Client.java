package io.bloomgate.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.bloomgate.demo.Workload.Request;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import org.jspecify.annotations.Nullable;

/** Calls one instance of the service, on kept-alive connections. */
final class Client {
  private static final String TIMING = "lookup;dur=";

  private final String address;

  /**
   * @param text the status and the body
   * @param lookupNanos as the service measured it, from borrowing a connection to returning it
   */
  record Reply(String text, long lookupNanos, long requestNanos) {}

  Client(String address) {
    this.address = address;
  }

  Reply send(Request request) throws IOException {
    String email = "email=" + URLEncoder.encode(request.subject(), UTF_8);
    return switch (request.action()) {
      case AVAILABLE -> call("/available?" + email, null);
      case SIGNUP -> call("/signup", email + "&password=" + UsersTable.PASSWORD);
      case PROFILE -> call("/profile?id=" + request.subject(), null);
      case REGISTER -> call("/register", email + "&password=" + UsersTable.PASSWORD);
      case LOGIN -> call("/login", email + "&password=" + UsersTable.PASSWORD);
    };
  }

  void checkHealth() throws IOException {
    call("/health", null);
  }

  // HttpClient would add several thread hand-offs to each request, and so to every figure.
  private Reply call(String path, @Nullable String form) throws IOException {
    var http =
        (HttpURLConnection) URI.create(address + path).toURL().openConnection(Proxy.NO_PROXY);
    http.setReadTimeout(30_000);
    long start = System.nanoTime();
    if (form != null) {
      http.setDoOutput(true);
      http.getOutputStream().write(form.getBytes(UTF_8));
    }
    int status = http.getResponseCode();
    String text;
    try (InputStream body = status < 400 ? http.getInputStream() : http.getErrorStream()) {
      text = status + " " + new String(body.readAllBytes(), UTF_8);
    }
    long requestNanos = System.nanoTime() - start;
    if (status >= 500) {
      throw DemoException.failed("The service replied to " + path + " with " + text + ".");
    }
    String timing = http.getHeaderField("Server-Timing");
    double millis = timing == null ? 0 : Double.parseDouble(timing.substring(TIMING.length()));
    return new Reply(text, Math.round(millis * 1e6), requestNanos);
  }
}
