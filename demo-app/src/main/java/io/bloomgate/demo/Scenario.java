package io.bloomgate.demo;

import java.util.List;

/** The named runs. An option overrides its scenario's figure. */
enum Scenario {
  /** One client and a database on loopback. */
  QUICK(100_000, 10_000, List.of(0.95, 0.99), 0, 1),

  /** The classic case for a Bloom filter: a large table, some way off, and mostly new emails. */
  SIGNUP(8_000_000, 50_000, List.of(0.95), 12, 40);

  final int rows;
  final int requests;

  @SuppressWarnings("ImmutableEnumChecker") // made by List.of
  final List<Double> newShares;

  final int latencyMillis;
  final int clients;

  Scenario(int rows, int requests, List<Double> newShares, int latencyMillis, int clients) {
    this.rows = rows;
    this.requests = requests;
    this.newShares = newShares;
    this.latencyMillis = latencyMillis;
    this.clients = clients;
  }
}
