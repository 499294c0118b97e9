package io.bloomgate.writers.redis;

import java.io.UnsupportedEncodingException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code redis.url} setting, taken apart. No error quotes it, since it may hold a password. */
final class RedisUrl {
  /** What the URL's addresses lead to. */
  enum Kind {
    SINGLE(
        "a single Redis",
        "redis://[user:password@]host:port[/database]",
        "(?:/(?<database>\\d{1,5})?)?",
        6379),
    SENTINEL(
        "a Redis Sentinel",
        "redis-sentinel://[user:password@]host:port[,host:port]/NAME[/database]",
        "/(?<name>[^/?#@\\s]+)(?:/(?<database>\\d{1,5})?)?",
        26379),
    CLUSTER(
        "a node of a Redis Cluster",
        "redis-cluster://[user:password@]host:port[,host:port]",
        "(?:/(?<database>0)?)?",
        6379);

    final String server;
    final String form;
    private final Pattern path;
    private final int port;

    Kind(String server, String form, String path, int port) {
      this.server = server;
      this.form = form;
      this.path = Pattern.compile(path);
      this.port = port;
    }
  }

  /** Unlike {@code URI} it takes an underscore in the host, and anything in the password. */
  private static final Pattern FORM =
      Pattern.compile(
          "(?is)redis(?<tls>s)?(?:(?<sentinel>-sentinel)|(?<cluster>-cluster))?://"
              + "(?:(?:(?<user>[^:]*):)?(?<password>.*)@)?(?<hosts>[^/]*)(?<path>.*)");

  private static final Pattern HOST =
      Pattern.compile("(?i)(?:\\[(?<ipv6>[0-9a-f:.]+)]|(?<host>[\\w.-]+))(?::(?<port>\\d{1,5}))?");

  final Kind kind;
  final boolean tls;
  final @Nullable String user;
  final @Nullable String password;
  final List<Address> addresses = new ArrayList<>();

  /** What the sentinels call the primary. Empty without them. */
  final String name;

  final int database;

  RedisUrl(@Nullable String text) {
    if (text == null) {
      throw RedisFailure.lasting(
          "writers = redis needs redis.url; set it, as in redis://host:6379");
    }
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      throw unreadable(Kind.SINGLE, "its scheme");
    }
    kind =
        parts.group("sentinel") != null
            ? Kind.SENTINEL
            : parts.group("cluster") != null ? Kind.CLUSTER : Kind.SINGLE;
    tls = parts.group("tls") != null;
    user = decode(parts.group("user"));
    password = decode(parts.group("password"));
    for (String host : parts.group("hosts").split(",", -1)) {
      addresses.add(address(kind, host));
    }
    if (kind == Kind.SINGLE && addresses.size() > 1) {
      throw RedisFailure.lasting(
          "redis.url has several hosts; name one, or begin it with redis-sentinel:// or"
              + " redis-cluster://");
    }
    Matcher path = kind.path.matcher(parts.group("path"));
    if (!path.matches()) {
      throw unreadable(kind, "what follows the last port");
    }
    name = kind == Kind.SENTINEL ? path.group("name") : "";
    database = number(path.group("database"), 0);
  }

  private static Address address(Kind kind, String text) {
    Matcher parts = HOST.matcher(text);
    if (!parts.matches() || number(parts.group("port"), 0) > 0xFFFF) {
      throw unreadable(kind, "its hosts and ports");
    }
    return new Address(
        parts.group(parts.group("host") != null ? "host" : "ipv6"),
        number(parts.group("port"), kind.port));
  }

  private static RedisFailure unreadable(Kind kind, String part) {
    return RedisFailure.lasting(
        "redis.url cannot be read; check " + part + ", and write it as " + kind.form);
  }

  private static int number(@Nullable String digits, int fallback) {
    return digits == null ? fallback : Integer.parseInt(digits);
  }

  private static @Nullable String decode(@Nullable String part) {
    try {
      return part == null || part.isEmpty()
          ? null
          : URLDecoder.decode(part.replace("+", "%2B"), "UTF-8");
    } catch (IllegalArgumentException | UnsupportedEncodingException e) {
      throw RedisFailure.lasting("redis.url has a stray % in its credentials; write it as %25");
    }
  }
}
