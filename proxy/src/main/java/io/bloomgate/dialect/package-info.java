/** Internal: what each database must supply, with no defaults, and the helpers for doing so. */
package io.bloomgate.dialect;
