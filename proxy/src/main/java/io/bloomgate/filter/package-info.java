/**
 * Bloom filters whose lookups read one cache line. {@link io.bloomgate.filter.BloomFilter} is
 * public API. Internal: every other class here.
 */
package io.bloomgate.filter;
