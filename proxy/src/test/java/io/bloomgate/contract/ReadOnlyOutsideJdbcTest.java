package io.bloomgate.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Server;
import java.io.StringWriter;
import java.sql.Connection;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.largeobject.LargeObjectManager;

/** pgjdbc's own APIs begin a transaction that may write, whatever {@code setReadOnly} said. */
class ReadOnlyOutsideJdbcTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFunctionsWriteIsSeenAfterACopyOrALargeObject(boolean copy) throws Exception {
    try (Rig rig = Rig.on(Server.POSTGRESQL)) {
      rig.database.execute(
          "CREATE FUNCTION enrol(k text) RETURNS int LANGUAGE sql AS $$INSERT INTO users (email, tenant_id) VALUES (k, 1) RETURNING 1$$");
      Connection app = rig.armed();
      rig.awaitAnswers(app);
      LargeObjectManager objects = app.unwrap(PGConnection.class).getLargeObjectAPI();
      app.setAutoCommit(false);
      app.setReadOnly(true);
      if (copy) {
        app.unwrap(PGConnection.class)
            .getCopyAPI()
            .copyOut("COPY roles TO STDOUT", new StringWriter());
      } else {
        objects.createLO();
      }
      Rig.ask(app, "SELECT enrol('written')");
      app.commit();
      app.setAutoCommit(true);
      assertThat(Rig.finds(app, "written")).isTrue();
      rig.awaitAnswers(app);
      assertThat(Rig.finds(app, "written")).isTrue();
    }
  }
}
