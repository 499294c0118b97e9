/** Internal: turns a column's values into 64-bit filter keys. */
package io.bloomgate.key;
