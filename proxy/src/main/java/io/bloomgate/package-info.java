/**
 * Bloomgate answers "does this key exist?" from a Bloom filter when the answer is certainly no.
 * Connect through {@link io.bloomgate.BloomDriver} or {@link io.bloomgate.Bloomgate#wrap}.
 */
package io.bloomgate;
