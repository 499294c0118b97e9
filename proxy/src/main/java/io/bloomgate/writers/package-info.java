/**
 * Internal: the three values of the {@code writers} setting: how the writes of other processes are
 * followed.
 */
package io.bloomgate.writers;
