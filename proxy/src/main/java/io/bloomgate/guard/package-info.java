/**
 * Internal: one filter, its state and its MBean. Only {@link io.bloomgate.guard.GuardMBean} is
 * public API.
 */
package io.bloomgate.guard;
