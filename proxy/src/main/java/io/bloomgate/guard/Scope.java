package io.bloomgate.guard;

import io.bloomgate.dialect.SessionState;

/**
 * The sessions of one login that resolve names and get replies alike. They share one instance, so
 * that a lookup compares scopes by reference.
 */
final class Scope {
  final SessionState state;

  Scope(SessionState state) {
    this.state = state;
  }
}
