package io.bloomgate.demo.signup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Serves {@code GET /available?email=}, {@code POST /signup} and {@code POST /login} (forms with
 * {@code email} and {@code password}), and {@code GET /health}. On a table with generated ids it
 * also serves {@code GET /profile?id=}, and {@code POST /register}, which redirects there. A {@code
 * Server-Timing} header gives the time taken to look the email or id up.
 *
 * <p>Reads {@code SIGNUP_URL}, {@code SIGNUP_USER}, {@code SIGNUP_PASSWORD}, {@code SIGNUP_TABLE}
 * and {@code SIGNUP_THREADS} from the environment, prints its address, and runs until standard
 * input ends.
 */
public final class SignupService {
  private static final int LONGEST_FIELD = 190;

  private final Accounts accounts;

  private SignupService(Accounts accounts) {
    this.accounts = accounts;
  }

  public static void main(String[] args) throws IOException, SQLException {
    // Else a reply's body waits 40 ms for the client to acknowledge its headers.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(System.getenv("SIGNUP_URL"));
    config.setUsername(System.getenv("SIGNUP_USER"));
    config.setPassword(System.getenv("SIGNUP_PASSWORD"));
    int threads = Integer.parseInt(System.getenv().getOrDefault("SIGNUP_THREADS", "4"));
    config.setMaximumPoolSize(threads);
    String table = System.getenv().getOrDefault("SIGNUP_TABLE", "users");

    try (HikariDataSource pool = new HikariDataSource(config)) {
      fill(pool, threads);
      HttpServer server =
          HttpServer.create(
              new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
      ExecutorService workers = Executors.newFixedThreadPool(threads);
      server.setExecutor(workers);
      server.createContext("/", new SignupService(new Accounts(pool, table))::handle);
      server.start();
      System.out.println("Listening on http://127.0.0.1:" + server.getAddress().getPort());
      System.in.transferTo(OutputStream.nullOutputStream());
      server.stop(0);
      workers.shutdown();
    }
  }

  /** Opens every connection now, so that no request waits for one. */
  private static void fill(HikariDataSource pool, int connections) throws SQLException {
    if (connections > 0) {
      try (Connection held = pool.getConnection()) {
        held.clearWarnings();
        fill(pool, connections - 1);
      }
    }
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Reply reply;
      try {
        reply = route(exchange);
      } catch (IllegalArgumentException e) {
        reply = new Reply(400, "bad request: " + e.getMessage());
      } catch (SQLException e) {
        reply = new Reply(503, "database error " + e.getSQLState());
      }
      byte[] body = reply.text().getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
      exchange.sendResponseHeaders(reply.status(), body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private Reply route(HttpExchange exchange) throws IOException, SQLException {
    String method = exchange.getRequestMethod();
    String form =
        method.equals("POST")
            ? new String(exchange.getRequestBody().readNBytes(4096), UTF_8)
            : Objects.requireNonNullElse(exchange.getRequestURI().getRawQuery(), "");
    return switch (method + " " + exchange.getRequestURI().getPath()) {
      case "GET /available" ->
          new Reply(200, lookUp(field(form, "email"), exchange).isPresent() ? "taken" : "free");
      case "POST /signup" -> signUp(field(form, "email"), field(form, "password"), exchange);
      case "POST /login" -> logIn(field(form, "email"), field(form, "password"), exchange);
      case "GET /profile" -> profile(Long.parseLong(field(form, "id")), exchange);
      case "POST /register" -> register(field(form, "email"), field(form, "password"), exchange);
      case "GET /health" -> accounts.isReachable() ? new Reply(200, "up") : new Reply(503, "down");
      default -> new Reply(404, "not found");
    };
  }

  private Reply signUp(String email, String password, HttpExchange exchange) throws SQLException {
    if (lookUp(email, exchange).isPresent()) {
      return new Reply(409, "taken");
    }
    try {
      accounts.add(email, Passwords.hash(password));
      return new Reply(201, "welcome");
    } catch (SQLException e) {
      if (e.getSQLState() != null && e.getSQLState().startsWith("23")) {
        return new Reply(409, "taken just now");
      }
      throw e;
    }
  }

  private Reply logIn(String email, String password, HttpExchange exchange) throws SQLException {
    return lookUp(email, exchange).filter(hash -> Passwords.matches(password, hash)).isPresent()
        ? new Reply(200, "welcome back")
        : new Reply(403, "wrong email or password");
  }

  private Reply register(String email, String password, HttpExchange exchange) throws SQLException {
    long id = accounts.register(email, Passwords.hash(password));
    exchange.getResponseHeaders().set("Location", "/profile?id=" + id);
    return new Reply(303, "welcome");
  }

  private Reply profile(long id, HttpExchange exchange) throws SQLException {
    long start = System.nanoTime();
    Optional<String> email = accounts.emailOf(id);
    reportTime(start, exchange);
    return email.map(found -> new Reply(200, found)).orElse(new Reply(404, "no such user"));
  }

  private Optional<String> lookUp(String email, HttpExchange exchange) throws SQLException {
    long start = System.nanoTime();
    Optional<String> hash = accounts.passwordHashOf(email);
    reportTime(start, exchange);
    return hash;
  }

  private static void reportTime(long start, HttpExchange exchange) {
    String millis = BigDecimal.valueOf(System.nanoTime() - start, 6).toPlainString();
    exchange.getResponseHeaders().set("Server-Timing", "lookup;dur=" + millis);
  }

  private static String field(String form, String name) {
    for (String pair : form.split("&", -1)) {
      if (pair.startsWith(name + "=")) {
        String value = URLDecoder.decode(pair.substring(name.length() + 1), UTF_8);
        if (!value.isEmpty() && value.length() <= LONGEST_FIELD) {
          return value;
        }
      }
    }
    throw new IllegalArgumentException(name + " needs 1 to " + LONGEST_FIELD + " characters");
  }

  private record Reply(int status, String text) {}
}
