package io.bloomgate.jdbc;

import java.sql.ResultSetMetaData;
import java.sql.SQLException;

/** All that the driver said of one column of a result. */
final class ColumnFacts {
  final String label;
  final String name;
  final int type;
  final String typeName;
  final String className;
  final int displaySize;
  final int precision;
  final int scale;
  final String schemaName;
  final String tableName;
  final String catalogName;
  final int nullable;
  final boolean autoIncrement;
  final boolean caseSensitive;
  final boolean searchable;
  final boolean currency;
  final boolean signed;
  final boolean readOnly;
  final boolean writable;
  final boolean definitelyWritable;

  ColumnFacts(ResultSetMetaData metaData, int column) throws SQLException {
    label = metaData.getColumnLabel(column);
    name = metaData.getColumnName(column);
    type = metaData.getColumnType(column);
    typeName = metaData.getColumnTypeName(column);
    className = metaData.getColumnClassName(column);
    displaySize = metaData.getColumnDisplaySize(column);
    precision = metaData.getPrecision(column);
    scale = metaData.getScale(column);
    schemaName = metaData.getSchemaName(column);
    tableName = metaData.getTableName(column);
    catalogName = metaData.getCatalogName(column);
    nullable = metaData.isNullable(column);
    autoIncrement = metaData.isAutoIncrement(column);
    caseSensitive = metaData.isCaseSensitive(column);
    searchable = metaData.isSearchable(column);
    currency = metaData.isCurrency(column);
    signed = metaData.isSigned(column);
    readOnly = metaData.isReadOnly(column);
    writable = metaData.isWritable(column);
    definitelyWritable = metaData.isDefinitelyWritable(column);
  }
}
