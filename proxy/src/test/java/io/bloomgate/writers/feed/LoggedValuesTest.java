package io.bloomgate.writers.feed;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.contract.Rig;
import io.bloomgate.contract.Seen;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.management.JMException;
import javax.management.ObjectName;

/** One guard for each type of column, all on one stream. */
class LoggedValuesTest {
  @OnServersWithLog
  void aLoggedValueOfAnyTypeHasTheKeyThatALookupAsksFor(Server server) throws Exception {
    try (Followed followed = Followed.on(server)) {
      Rig rig = followed.rig;
      Map<String, List<Object>> types = valuesByType(server);
      List<String> columns = new ArrayList<>();
      for (String type : types.keySet()) {
        rig.set("guard.g" + columns.size() + ".column", "kinds.c" + columns.size());
        columns.add("c" + columns.size() + " " + type);
      }
      followed.outside(
          "CREATE TABLE kinds (gone INT, made TIMESTAMP(3) NULL, price DECIMAL(9, 2), doc JSON, "
              + String.join(", ", columns)
              + ")",
          "ALTER TABLE kinds DROP gone");
      if (!rig.isMySql()) {
        followed.outside("ALTER PUBLICATION bloomgate ADD TABLE kinds");
      }
      Connection connection = rig.armed();
      int index = 0;
      for (List<Object> values : types.values()) {
        Guarded guard = new Guarded("g" + index, "SELECT 1 FROM kinds WHERE c" + index + " = ?");
        Eventually.until(
            guard + " answers", Followed.PATIENCE, () -> guard.answers(connection, values.get(0)));
        index++;
      }
      index = 0;
      for (List<Object> values : types.values()) {
        String add = "INSERT INTO kinds (made, price, doc, c%d) VALUES (now(), 1.5, '[1]', ?)";
        for (Object value : values.subList(1, values.size())) {
          Rig.update(rig.oracle(), add.formatted(index), value);
        }
        index++;
      }
      Followed.outlastMaxLag();
      index = 0;
      for (List<Object> values : types.values()) {
        Guarded guard = new Guarded("g" + index, "SELECT 1 FROM kinds WHERE c" + index + " = ?");
        Eventually.until(
            guard + " found its keys while it answered",
            () -> {
              boolean answering = guard.answers(connection, values.get(0));
              for (Object value : values.subList(1, values.size())) {
                assertThat(guard.finds(connection, value)).as("%s %s", guard, value).isTrue();
              }
              return answering && guard.answers(connection, values.get(0));
            });
        assertThat(guard.count("Rebuilds")).isZero();
        index++;
      }
      assertThat(followed.streams()).hasSize(1);
    }
  }

  private record Guarded(String name, String lookup) {
    boolean finds(Connection connection, Object value) throws SQLException {
      try (var statement = connection.prepareStatement(lookup)) {
        Seen.bind(statement, value);
        return statement.executeQuery().next();
      }
    }

    boolean answers(Connection connection, Object absent) throws Exception {
      long before = count("Answered");
      assertThat(finds(connection, absent)).isFalse();
      return count("Answered") > before;
    }

    long count(String counter) throws JMException {
      var jmx = ManagementFactory.getPlatformMBeanServer();
      var pattern = new ObjectName("io.bloomgate:type=Guard,name=" + name + ",*");
      return (Long) jmx.getAttribute(jmx.queryNames(pattern, null).iterator().next(), counter);
    }
  }

  /** The first value of each type is never written. */
  private static Map<String, List<Object>> valuesByType(Server server) {
    Map<String, List<Object>> types = new LinkedHashMap<>();
    List<Object> text = List.of("absent", "Ab", "a b ", "Zoë €", "😀");
    types.put("VARCHAR(300)", text);
    types.put("CHAR(70)", List.of("absent", "Ab", "Zoë"));
    types.put("TEXT", text);
    types.put("SMALLINT", List.of(7, -32768, 32767));
    types.put("BIGINT", List.of(7L, Long.MIN_VALUE, -1L));
    byte[] absent = {7, 7, 7, 7};
    List<Object> bytes = List.of(absent, new byte[] {-1, 0, 92, 1}, new byte[] {1, 0, 0, 0});
    List<Object> uuids =
        List.of(
            UUID.fromString("00000000-0000-4000-8000-000000000007"),
            UUID.fromString("123e4567-e89b-12d3-a456-426614174000"),
            UUID.fromString("f47ac10b-58cc-4372-a567-0e02b2000000"));
    if (server == Server.POSTGRESQL) {
      types.put("BYTEA", bytes);
      types.put("UUID", uuids);
      return types;
    }
    types.put("BINARY(4)", bytes);
    types.put("VARBINARY(9)", bytes);
    types.put("TINYINT UNSIGNED", List.of(7, 255));
    types.put("MEDIUMINT", List.of(7, -8388608));
    types.put("MEDIUMINT UNSIGNED INVISIBLE", List.of(7, 16777215));
    types.put("INT UNSIGNED", List.of(7L, 4294967295L));
    types.put("BIGINT UNSIGNED", List.of(7L, new BigDecimal("18446744073709551615")));
    types.put("VARCHAR(9) CHARACTER SET latin1", List.of("absent", "Zoë €"));
    types.put("VARCHAR(9) COLLATE utf8mb4_bin", text);
    if (server == Server.MARIADB) {
      types.put("UUID", uuids.stream().<Object>map(Object::toString).toList());
    }
    return types;
  }
}
