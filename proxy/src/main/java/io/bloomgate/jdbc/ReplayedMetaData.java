package io.bloomgate.jdbc;

import io.bloomgate.jdbc.forward.Forwarding;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;

/**
 * The learned metadata of a replayed result. A bad column index goes to the driver, which throws.
 */
public abstract class ReplayedMetaData extends Facade implements ResultSetMetaData {
  static final Forwarding FORWARDING = new Forwarding(ReplayedMetaData.class);

  private final ReplayedResult result;
  private final ColumnFacts[] columns;

  protected ReplayedMetaData(ReplayedResult result) {
    this.result = result;
    this.columns = result.reply.columns;
  }

  @Override
  protected final ResultSetMetaData delegate() throws SQLException {
    return result.driversMetaData();
  }

  @Override
  protected final void escape(String call) {
    // Metadata has no way to write.
  }

  private ColumnFacts at(int column) throws SQLException {
    return column >= 1 && column <= columns.length
        ? columns[column - 1]
        : new ColumnFacts(delegate(), column);
  }

  @Override
  public final int getColumnCount() {
    return columns.length;
  }

  @Override
  public final String getColumnLabel(int column) throws SQLException {
    return result.shown(at(column).label);
  }

  @Override
  public final String getColumnName(int column) throws SQLException {
    return result.shown(at(column).name);
  }

  @Override
  public final int getColumnType(int column) throws SQLException {
    return at(column).type;
  }

  @Override
  public final String getColumnTypeName(int column) throws SQLException {
    return at(column).typeName;
  }

  @Override
  public final String getColumnClassName(int column) throws SQLException {
    return at(column).className;
  }

  @Override
  public final int getColumnDisplaySize(int column) throws SQLException {
    return at(column).displaySize;
  }

  @Override
  public final int getPrecision(int column) throws SQLException {
    return at(column).precision;
  }

  @Override
  public final int getScale(int column) throws SQLException {
    return at(column).scale;
  }

  @Override
  public final String getSchemaName(int column) throws SQLException {
    return at(column).schemaName;
  }

  @Override
  public final String getTableName(int column) throws SQLException {
    return at(column).tableName;
  }

  @Override
  public final String getCatalogName(int column) throws SQLException {
    return at(column).catalogName;
  }

  @Override
  public final int isNullable(int column) throws SQLException {
    return at(column).nullable;
  }

  @Override
  public final boolean isAutoIncrement(int column) throws SQLException {
    return at(column).autoIncrement;
  }

  @Override
  public final boolean isCaseSensitive(int column) throws SQLException {
    return at(column).caseSensitive;
  }

  @Override
  public final boolean isSearchable(int column) throws SQLException {
    return at(column).searchable;
  }

  @Override
  public final boolean isCurrency(int column) throws SQLException {
    return at(column).currency;
  }

  @Override
  public final boolean isSigned(int column) throws SQLException {
    return at(column).signed;
  }

  @Override
  public final boolean isReadOnly(int column) throws SQLException {
    return at(column).readOnly;
  }

  @Override
  public final boolean isWritable(int column) throws SQLException {
    return at(column).writable;
  }

  @Override
  public final boolean isDefinitelyWritable(int column) throws SQLException {
    return at(column).definitelyWritable;
  }
}
