package io.bloomgate.guard;

/** What the database replied to a lookup of absent keys, kept to be replayed. */
public interface Reply {
  /** Whether the reply can be replayed for a key that its column labels may have to show. */
  boolean canShow(Object key);
}
