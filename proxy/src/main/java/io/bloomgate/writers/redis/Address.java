package io.bloomgate.writers.redis;

import org.jspecify.annotations.Nullable;

/** Where a Redis server or a sentinel listens. */
final class Address {
  final String host;
  final int port;

  Address(String host, int port) {
    this.host = host;
    this.port = port;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Address && toString().equals(other.toString());
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
