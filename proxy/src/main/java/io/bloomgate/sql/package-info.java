/**
 * Internal. Turns SQL text into a {@link io.bloomgate.sql.Plan}, knowing nothing of JDBC, catalogs
 * or filters.
 *
 * <p>{@link io.bloomgate.sql.Lexer} cuts the text into tokens and lifts its literals out. {@link
 * io.bloomgate.sql.Recogniser} then reads the tokens in two ways. A tolerant walk over all of them
 * finds every relation, routine and write, however nested. Small, strict grammars find lookups and
 * the values that a write stores. What a strict grammar does not know is no lookup, or a computed
 * value; what the walk does not know makes the plan unknown.
 */
package io.bloomgate.sql;
