package io.bloomgate.writers.redis;

import java.io.UnsupportedEncodingException;
import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code redis.url} setting, taken apart. */
public final class RedisUrl {
  /** Unlike {@code URI} it takes an underscore in the host, and anything in the password. */
  private static final Pattern FORM =
      Pattern.compile(
          "(?is)redis(?<tls>s)?://(?:(?:(?<user>[^:]*):)?(?<password>.*)@)?"
              + "(?:\\[(?<ipv6>[0-9a-f:.]+)]|(?<host>[\\w.-]+))"
              + "(?::(?<port>\\d{1,5}))?(?:/(?<database>\\d{1,5})?)?");

  public final boolean tls;
  public final @Nullable String user;
  public final @Nullable String password;
  public final String host;
  public final int port;
  public final int database;

  public RedisUrl(@Nullable String text) {
    if (text == null) {
      throw RedisFailure.lasting(
          "writers = redis needs redis.url; set it, as in redis://host:6379");
    }
    Matcher parts = FORM.matcher(text);
    if (!parts.matches() || number(parts.group("port"), 0) > 0xFFFF) {
      throw RedisFailure.lasting(
          "redis.url cannot be read; write it as redis://user:password@host:port/database, with"
              + " one host and no options. Sentinel and Cluster are not supported");
    }
    tls = parts.group("tls") != null;
    user = decode(parts.group("user"));
    password = decode(parts.group("password"));
    host = parts.group(parts.group("host") != null ? "host" : "ipv6");
    port = number(parts.group("port"), 6379);
    database = number(parts.group("database"), 0);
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

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
