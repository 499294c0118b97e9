/** Internal: one connection of the application: its transaction, its lookups and its writes. */
package io.bloomgate.session;
