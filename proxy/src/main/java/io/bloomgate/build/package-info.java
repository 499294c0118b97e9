/** Internal: fills a filter while the application keeps writing, and decides when to. */
package io.bloomgate.build;
