package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.LOOKUP;
import static io.bloomgate.contract.Rig.finds;
import static io.bloomgate.contract.Rig.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.jdbc.ReplayedResult;
import io.bloomgate.testing.Server;
import java.lang.reflect.Modifier;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;

/** The ways in which JDBC wrappers have broken applications. */
@ParameterizedClass
@EnumSource(Server.class)
class WrapperTest extends Contract {

  @Test
  void everyBackReferenceLeadsToAWrapper() throws Exception {
    createProcedure();
    assertThat(rig.answers(app)).isTrue();
    for (String key : List.of("ann@example.com", rig.freshKey())) {
      try (PreparedStatement prepared = app.prepareStatement(LOOKUP);
          Statement plain = app.createStatement()) {
        prepared.setString(1, key);
        assertLeadsBack(prepared.executeQuery(), prepared);
        prepared.execute();
        assertLeadsBack(prepared.getResultSet(), prepared);
        assertThat(prepared.getResultSet()).isSameAs(prepared.getResultSet());
        assertLeadsBack(plain.executeQuery(LOOKUP.replace("?", "'" + key + "'")), plain);
      }
    }
    try (PreparedStatement insert = app.prepareStatement(INSERT, Statement.RETURN_GENERATED_KEYS)) {
      insert.setString(1, rig.freshKey());
      insert.execute();
      Statement owner = insert.getGeneratedKeys().getStatement();
      assertThat(owner == null || owner.equals(insert)).isTrue();
      assertThat(insert.getResultSet()).isNull();
    }
    try (CallableStatement call = prepareCall(app)) {
      assertThat(call.getConnection()).isSameAs(app);
    }
    assertThat(app.getMetaData().getConnection()).isSameAs(app);
    assertThat(app.getMetaData().getURL()).isEqualTo(rig.oracle().getMetaData().getURL());
    assertThat(app.unwrap(Connection.class)).isSameAs(app);
    assertThat(rig.answers(app)).isTrue();
  }

  private void assertLeadsBack(ResultSet result, Statement statement) throws SQLException {
    assertThat(result.getStatement()).isSameAs(statement);
    assertThat(result.unwrap(ResultSet.class)).isSameAs(result);
    assertThat(statement.unwrap(Statement.class)).isSameAs(statement);
    assertThat(statement.getConnection()).isSameAs(app);
  }

  @Test
  void aResultOfMetaDataHasAStatementOnlyIfTheDriversHas() throws Exception {
    ResultSet plain = rig.oracle().getMetaData().getTables(null, null, "users", null);
    ResultSet guarded = app.getMetaData().getTables(null, null, "users", null);
    assertThat(guarded.getStatement() == null).isEqualTo(plain.getStatement() == null);
    assertThat(guarded.getStatement()).isSameAs(guarded.getStatement());
    if (plain.getStatement() != null) {
      assertThat(guarded.getStatement().getConnection()).isSameAs(app);
    }
  }

  /** One of each kind of wrapper, each followed by what the plain driver gives in its place. */
  private List<Object> wrappersAndOriginals() throws SQLException {
    assertThat(rig.answers(app)).isTrue();
    List<Object> objects = new ArrayList<>();
    List<Object> originals = objectsOf(rig.oracle());
    List<Object> wrappers = objectsOf(app);
    assertThat(wrappers).hasAtLeastOneElementOfType(ReplayedResult.class);
    for (int i = 0; i < wrappers.size(); i++) {
      objects.addAll(List.of(wrappers.get(i), originals.get(i)));
    }
    return objects;
  }

  private static List<Object> objectsOf(Connection connection) throws SQLException {
    PreparedStatement lookup = connection.prepareStatement(LOOKUP);
    lookup.setString(1, "nobody");
    ResultSet result = lookup.executeQuery();
    Statement plain = connection.createStatement();
    return List.of(
        connection,
        connection.getMetaData(),
        lookup,
        result,
        result.getMetaData(),
        plain,
        plain.executeQuery("SELECT 1"),
        connection.prepareStatement(INSERT),
        prepareCall(connection));
  }

  private static CallableStatement prepareCall(Connection connection) throws SQLException {
    return connection.prepareCall(rig.isMySql() ? "{call nothing()}" : "{? = call abs(?)}");
  }

  @Test
  void everyMethodOfEveryInterfaceOfTheDriverIsImplemented() throws Exception {
    createProcedure();
    List<Object> objects = wrappersAndOriginals();
    for (int i = 0; i < objects.size(); i += 2) {
      Class<?> wrapper = objects.get(i).getClass();
      for (Class<?> type = objects.get(i + 1).getClass();
          type != null;
          type = type.getSuperclass()) {
        for (Class<?> face : type.getInterfaces()) {
          if (Modifier.isPublic(face.getModifiers()) && face.getMethods().length > 0) {
            softly.assertThat(objects.get(i)).isInstanceOf(face);
          }
        }
      }
      // An interface's default, such as executeLargeUpdate, would never reach the driver.
      Object original = objects.get(i + 1);
      softly
          .assertThat(wrapper.getMethods())
          .filteredOn(
              method -> !method.isDefault() || method.getDeclaringClass().isInstance(original))
          .noneMatch(method -> method.isDefault() || Modifier.isAbstract(method.getModifiers()));
    }
  }

  private void createProcedure() throws Exception {
    if (rig.isMySql()) {
      migrate("CREATE PROCEDURE IF NOT EXISTS nothing() DO 0");
    }
  }

  @Test
  void wrappersServeAsKeysOfAMapAlsoWhenClosed() throws Exception {
    createProcedure();
    List<Object> objects = wrappersAndOriginals();
    Map<Object, Integer> numbers = new HashMap<>();
    for (int i = 0; i < objects.size(); i += 2) {
      numbers.put(objects.get(i), i);
    }
    app.close();
    for (int i = 0; i < objects.size(); i += 2) {
      assertThat(numbers.get(objects.get(i))).isEqualTo(i);
      assertThat(objects.get(i).toString()).isNotNull();
    }
  }

  @Test
  void savepointsArraysAndLargeObjectsStayTheDriversOwn() throws Exception {
    Connection plain = rig.oracle();
    app.setAutoCommit(false);
    plain.setAutoCommit(false);
    Savepoint savepoint = app.setSavepoint();
    assertThat(savepoint).hasSameClassAs(plain.setSavepoint());
    app.rollback(savepoint);
    app.releaseSavepoint(savepoint);
    if (!rig.isMySql()) {
      Object[] items = {"a"};
      assertThat(app.createArrayOf("varchar", items))
          .hasSameClassAs(plain.createArrayOf("varchar", items));
    }
    if (!isPostgres()) {
      assertThat(app.createBlob()).hasSameClassAs(plain.createBlob());
      assertThat(app.createClob()).hasSameClassAs(plain.createClob());
    }
  }

  @Test
  void theDriversOwnConnectionSuspendsTheGuardUntilItCloses() throws Exception {
    Connection escaping = rig.connect();
    Class<? extends Connection> concrete = rig.oracle().getClass();
    assertThat(escaping.isWrapperFor(concrete)).isTrue();
    assertStores(
        "unwrap",
        "unwrapped@x",
        () -> {
          update(escaping.unwrap(concrete), INSERT, "unwrapped@x");
          rig.orderRebuild();
          assertThat(rig.state()).isEqualTo("SUSPENDED");
          assertThat(finds(app, "unwrapped@x")).isTrue();
          escaping.close();
        });
  }

  @Test
  void aVendorsInterfaceCanBeCastToAndAskedWithoutSuspending() throws Exception {
    assertStaysArmed(
        "a cast",
        () -> {
          switch (server) {
            case POSTGRESQL -> {
              assertThat(((PGConnection) app).getBackendPID()).isPositive();
              assertThat(app.unwrap(PGConnection.class)).isSameAs(app);
              ((PGStatement) app.prepareStatement(LOOKUP)).setPrepareThreshold(1);
            }
            case MYSQL -> assertThat(((com.mysql.cj.jdbc.JdbcConnection) app).getId()).isPositive();
            default -> assertThat(app.isWrapperFor(PGConnection.class)).isFalse();
          }
        });
  }

  @Test
  void anUpdatableResultIsTheDriversAndItsChangesAreSeen() throws Exception {
    String sql = "SELECT id, email, tenant_id FROM users WHERE email = ?";
    assertThat(rig.sameTwice(app, sql, "inserted@x")).isTrue();
    try (PreparedStatement statement =
        app.prepareStatement(sql, ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_UPDATABLE)) {
      statement.setString(1, "inserted@x");
      assertStores(
          "insertRow",
          "inserted@x",
          () -> {
            ResultSet result = statement.executeQuery();
            result.moveToInsertRow();
            result.updateLong(1, 700);
            result.updateString(2, "inserted@x");
            result.updateLong(3, 1);
            result.insertRow();
          });
      assertStores(
          "updateRow",
          "updated@x",
          () -> {
            ResultSet result = statement.executeQuery();
            result.next();
            result.updateString(2, "updated@x");
            result.updateRow();
          });
    }
  }
}
