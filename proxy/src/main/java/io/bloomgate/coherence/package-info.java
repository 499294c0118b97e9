/** Internal. Finds the other copies of Bloomgate that write to a database. */
package io.bloomgate.coherence;
