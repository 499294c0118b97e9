/** Internal: logs, metrics and recordings. None of them ever holds a key or a credential. */
package io.bloomgate.metrics;
