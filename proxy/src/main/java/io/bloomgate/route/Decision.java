package io.bloomgate.route;

/**
 * What becomes of a lookup: a {@link Reply} is replayed, or the database is asked. One return value
 * for both lets an answered lookup allocate nothing.
 */
public interface Decision {}
