/** Internal: {@code writers = any}: filters are fed from the database's change log. */
package io.bloomgate.writers.feed;
