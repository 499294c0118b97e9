/** Internal: Bloomgate's threads, its log and a small cache. */
package io.bloomgate.runtime;
