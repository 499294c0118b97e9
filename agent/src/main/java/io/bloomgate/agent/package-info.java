/**
 * Internal: the Java agent. {@link io.bloomgate.agent.Premain} and its class loader are all that
 * the application can see; the rest runs inside that loader.
 */
package io.bloomgate.agent;
