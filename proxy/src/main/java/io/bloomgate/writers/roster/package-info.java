/**
 * Internal: {@code writers = this-jvm}: processes find each other through advisory locks, and none
 * answers while another may write.
 */
package io.bloomgate.writers.roster;
