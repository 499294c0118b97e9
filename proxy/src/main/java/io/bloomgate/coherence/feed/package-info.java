/** Internal: follows a database's change log, for {@code writers = any}. */
package io.bloomgate.coherence.feed;
