/** Internal: generates the wrapper methods that only call the driver. */
package io.bloomgate.jdbc.forward;
