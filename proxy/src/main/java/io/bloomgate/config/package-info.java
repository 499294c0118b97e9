/** Finds, reads and checks the settings. Internal. */
package io.bloomgate.config;
