package io.bloomgate.contract;

import java.util.Random;

/** What one run of the {@link Model} guards. The writes are the same for each. */
enum ModelKey {
  EMAIL("users.email", "email = ?", "email IN ('none', ?)"),
  ID("users.id", "id = ?", "id IN (0, ?)"),
  PAIR(
      "users(tenant_id, email)",
      "tenant_id = ? AND email = ?",
      "(tenant_id, email) IN ((1, 'none'), (?, ?))");

  final String column;
  private final String equality;
  private final String list;

  ModelKey(String column, String equality, String list) {
    this.column = column;
    this.equality = equality;
    this.list = list;
  }

  String lookup(Random random) {
    return switch (random.nextInt(5)) {
      case 0 -> "SELECT id FROM users WHERE " + equality;
      case 1 -> "SELECT COUNT(*) FROM users WHERE " + equality;
      case 2 -> "SELECT MAX(id) FROM users WHERE " + equality;
      case 3 -> "SELECT * FROM users WHERE owner IS NULL AND " + equality;
      default -> "SELECT id FROM users WHERE " + list;
    };
  }
}
