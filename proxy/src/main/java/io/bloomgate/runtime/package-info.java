/** Internal: Bloomgate's threads. */
package io.bloomgate.runtime;
