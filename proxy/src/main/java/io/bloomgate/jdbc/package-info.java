/**
 * Internal: the JDBC objects that the application holds. Each class has only the methods with
 * behaviour; {@code Forwarding} generates a subclass with the rest. They are public, and so are
 * their constructors, only because those subclasses live in class loaders of their own.
 */
package io.bloomgate.jdbc;
