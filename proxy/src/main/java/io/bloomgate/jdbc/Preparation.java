package io.bloomgate.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One of the overloads of {@code prepareStatement}, with its arguments, to be called later. */
interface Preparation {
  PreparedStatement on(Connection raw, @Nullable String text) throws SQLException;
}
