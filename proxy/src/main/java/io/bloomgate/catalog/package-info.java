/** Internal: tables, columns, triggers and routines, as values. */
package io.bloomgate.catalog;
