/**
 * Internal: one {@code Engine} a database, which decides what each statement means for its guards
 * and keeps their filters complete. The JDBC wrappers talk to it through a {@link
 * io.bloomgate.guard.Session}.
 */
package io.bloomgate.guard;
