/**
 * Internal: one database of one running server: its identity, its logins and Bloomgate's own
 * connections to it.
 */
package io.bloomgate.database;
