package io.bloomgate.route;

import io.bloomgate.dialect.SessionState;

/**
 * The sessions of one login that resolve names and get replies alike. They share one instance, so
 * that a lookup compares scopes by reference.
 */
public final class Scope {
  public final SessionState state;

  public Scope(SessionState state) {
    this.state = state;
  }
}
