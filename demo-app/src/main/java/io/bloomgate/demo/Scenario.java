package io.bloomgate.demo;

import java.util.List;

/** The named runs. An option overrides its scenario's figure. */
enum Scenario {
  /** One client and a database on loopback. */
  QUICK(LookupKey.EMAIL, 100_000, 10_000, List.of(0.95, 0.99), 0, 1),

  /** The classic case for a Bloom filter: a large table, some way off, and mostly new emails. */
  SIGNUP(LookupKey.EMAIL, 8_000_000, 50_000, List.of(0.95), 12, 40),

  /** A crawler tries ids that do not exist, while new users are given theirs by the database. */
  IDS(LookupKey.ID, 1_000_000, 20_000, List.of(0.95), 0, 1);

  final LookupKey key;
  final int rows;
  final int requests;

  @SuppressWarnings("ImmutableEnumChecker") // made by List.of
  final List<Double> newShares;

  final int latencyMillis;
  final int clients;

  Scenario(
      LookupKey key,
      int rows,
      int requests,
      List<Double> newShares,
      int latencyMillis,
      int clients) {
    this.key = key;
    this.rows = rows;
    this.requests = requests;
    this.newShares = newShares;
    this.latencyMillis = latencyMillis;
    this.clients = clients;
  }
}
