/** Internal: what the guards would do on a database, without doing it. */
package io.bloomgate.check;
