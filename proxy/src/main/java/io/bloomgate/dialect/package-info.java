/**
 * Internal. What differs between databases: who a server is, what its catalog hides, which values
 * it calls equal, and how to stream a column.
 *
 * <p>Each database has a {@link io.bloomgate.dialect.Dialect} (server, session and scan), a reader
 * that turns its catalog into an {@code Inventory}, and a {@code ColumnReader} that chooses a
 * {@code Fold} for a column or refuses it.
 */
package io.bloomgate.dialect;
