package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.finds;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.Server;
import io.bloomgate.writers.feed.Followed;
import java.io.OutputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyManager;
import org.postgresql.copy.CopyOut;
import org.postgresql.copy.PGCopyOutputStream;
import org.postgresql.core.BaseConnection;

/** pgjdbc's COPY API, on a connection that stays open as in a pool. */
@ParameterizedClass
@EnumSource(value = Server.class, names = "POSTGRESQL")
class CopyTest extends Contract {
  private static final String INTO_USERS = "COPY users (email, tenant_id) FROM STDIN";
  private static final String INTO_ROLES = "COPY roles (user_id, name) FROM STDIN";

  private static CopyManager api(Connection connection) throws SQLException {
    return connection.unwrap(PGConnection.class).getCopyAPI();
  }

  private static StringReader row(String key) {
    return new StringReader(key + "\t1\n");
  }

  private static CopyIn begin(Connection connection, String key) throws SQLException {
    CopyIn copy = api(connection).copyIn(INTO_USERS);
    byte[] row = (key + "\t1\n").getBytes(UTF_8);
    copy.writeToCopy(row, 0, row.length);
    return copy;
  }

  @Test
  void aCopyElsewhereOrOutwardsSuspendsNothing() throws Exception {
    assertStaysArmed(
        "COPY",
        () -> {
          assertThat(api(app).copyIn(INTO_ROLES, new StringReader("1\ta\n1\tb\n"))).isEqualTo(2);
          new CopyManager((BaseConnection) app)
              .copyIn(INTO_ROLES + " NULL '\\N'", new StringReader("1\tc\n"));
          try (OutputStream out = new PGCopyOutputStream((PGConnection) app, INTO_ROLES)) {
            out.write("1\td\n".getBytes(UTF_8));
            assertThat(rig.answers(rig.connect())).as("answers meanwhile").isTrue();
          }
          for (String from : new String[] {"users", "(SELECT email FROM users)"}) {
            StringWriter seen = new StringWriter();
            StringWriter expected = new StringWriter();
            api(app).copyOut("COPY " + from + " TO STDOUT", seen);
            api(rig.oracle()).copyOut("COPY " + from + " TO STDOUT", expected);
            assertThat(seen.toString()).contains("ann@").isEqualTo(expected.toString());
          }
        });
    assertThat(rig.answers(app)).isTrue();
  }

  @Test
  void aCopyIntoTheTableSuspendsUntilItEnds() throws Exception {
    assertStores("getCopyAPI", "api", () -> api(app).copyIn(INTO_USERS, row("api")));
    assertStores(
        "a new CopyManager",
        "own",
        () -> new CopyManager(app.unwrap(BaseConnection.class)).copyIn(INTO_USERS, row("own")));
    assertStores(
        "a COPY under way",
        "slow",
        () -> {
          CopyIn copy = begin(app, "slow");
          assertCannotRebuild();
          assertThat(copy.endCopy()).isOne();
        });
    assertStores(
        "a COPY TO that writes",
        "outward",
        () -> {
          CopyOut copy =
              api(app)
                  .copyOut(
                      "COPY (INSERT INTO users (email, tenant_id) SELECT 'out' || name, 1"
                          + " FROM (VALUES ('ward')) t (name) RETURNING id) TO STDOUT");
          assertThat(copy.readFromCopy()).isNotNull();
          assertThat(copy.readFromCopy()).isNull();
        });
  }

  @Test
  void inATransactionItSuspendsUntilTheCommit() throws Exception {
    Connection writer = rig.connect();
    writer.setAutoCommit(false);
    assertStores(
        "COPY",
        "late",
        () -> {
          api(writer).copyIn(INTO_USERS, row("late"));
          assertCannotRebuild();
          writer.commit();
        });
  }

  private void assertCannotRebuild() throws Exception {
    rig.orderRebuild();
    Thread.sleep(150); // Many times what a scan of this table takes.
    assertThat(rig.state()).isEqualTo("SUSPENDED");
  }

  @Test
  void aCopyThatFailsOrIsCancelledEndsToo() throws Exception {
    Action[] failures = {
      () -> api(app).copyIn(INTO_USERS, row("ann@example.com")),
      () -> api(app).copyIn("COPY users (nothing) FROM STDIN", row("x")),
      () -> api(app).copyOut(INTO_USERS),
    };
    String[] states = {"23505", "42703", "42809"};
    for (int i = 0; i < failures.length; i++) {
      assertThat(stateOf(catchThrowable(failures[i]::run))).isEqualTo(states[i]);
      rig.rearm();
      assertThat(rig.answers(app)).isTrue();
    }
    begin(app, "cancelled").cancelCopy();
    rig.rearm();
    assertThat(rig.sameTwice(app, Rig.LOOKUP, "cancelled")).isTrue();

    app.setAutoCommit(false);
    api(app).copyIn(INTO_ROLES).cancelCopy();
    assertThat(stateOf(catchThrowable(() -> finds(app, "cancelled")))).isEqualTo("25P02");
  }

  /** The driver then reads each reply one statement late, so no later write is confirmed. */
  @Test
  void aCancelledCopyOutwardsSuspendsUntilTheConnectionCloses() throws Exception {
    Connection writer = rig.connect();
    Connection blocker = rig.database.connect();
    blocker.setAutoCommit(false);
    Rig.update(blocker, Rig.INSERT, "unconfirmed");
    assertStores(
        "a write that returns early",
        "unconfirmed",
        () -> {
          CopyOut copy = api(writer).copyOut("COPY users TO STDOUT");
          assertThat(copy.readFromCopy()).isNotNull();
          copy.cancelCopy();
          // It returns with the reply to the COPY, while the server waits for the blocker.
          Rig.update(writer, Rig.INSERT, "unconfirmed");
          assertCannotRebuild();
          blocker.close();
          Eventually.until("the insert has run", () -> finds(rig.oracle(), "unconfirmed"));
          writer.close();
        });
  }

  @Test
  void aTriggerOrOtherSqlInTheTextIsFollowed() throws Exception {
    migrate(
        "CREATE TABLE staged (email text, tenant int)",
        "CREATE FUNCTION promote() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN "
            + Rig.INSERT.replace("?", "NEW.email")
            + "; RETURN NEW; END$$",
        "CREATE TRIGGER promote AFTER INSERT ON staged FOR EACH ROW EXECUTE PROCEDURE promote()");
    assertStores(
        "a trigger", "fired", () -> api(app).copyIn("COPY staged FROM STDIN", row("fired")));
    assertStores(
        "an INSERT",
        "plain",
        () ->
            assertThat(catchThrowable(() -> api(app).copyIn(Rig.INSERT.replace("?", "'plain'"))))
                .hasMessageContaining("without an active copy"));
  }

  @Test
  void anyOtherUseOfTheExecutorSuspendsUntilTheConnectionCloses() throws Exception {
    var executor = ((BaseConnection) app).getQueryExecutor();
    assertStaysArmed("a getter", () -> assertThat(executor.getBackendPID()).isPositive());
    executor.createSimpleQuery("SELECT 1");
    assertThat(rig.state() + " " + rig.reason()).startsWith("SUSPENDED").contains("createSimple");
  }

  @Test
  void underAnyWriterItNeedsNoRebuild() throws Exception {
    configure("writers", "any");
    Followed followed = new Followed(rig).allow("users");
    rig.restart();
    app = rig.armed();
    api(app).copyIn(INTO_USERS, row("logged"));
    assertThat(finds(app, "logged")).isTrue();
    followed.assertFindsInTime(app, "logged");
    assertThat(rig.count("Rebuilds")).isZero();
  }
}
