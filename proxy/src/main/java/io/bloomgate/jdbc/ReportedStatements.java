package io.bloomgate.jdbc;

import io.bloomgate.dialect.VendorStatements;
import io.bloomgate.jdbc.forward.VendorCalls;
import io.bloomgate.route.Parameters;
import io.bloomgate.route.ParsedStatement;
import io.bloomgate.session.Session;
import io.bloomgate.session.StatementExecution;
import java.lang.reflect.Method;
import java.sql.SQLException;

/** Tells a session of the statements that go round JDBC, as it is told of any other. */
final class ReportedStatements implements VendorStatements {
  /** What the connection does before any statement is sent. */
  interface BeforeSending {
    void run(ParsedStatement sql) throws SQLException;
  }

  private final Session session;
  private final BeforeSending beforeSending;

  ReportedStatements(Session session, BeforeSending beforeSending) {
    this.session = session;
    this.beforeSending = beforeSending;
  }

  @Override
  public Running begin(String text) throws SQLException {
    ParsedStatement sql = session.read(text);
    beforeSending.run(sql);
    session.transaction.touchOutsideJdbc();
    StatementExecution execution = new StatementExecution(session, session.names());
    execution.include(sql, Parameters.NONE);
    execution.ready();
    return new Running() {
      @Override
      public void succeeded() {
        execution.succeeded(position -> -1);
      }

      @Override
      public void failed(Throwable failure) {
        execution.failed(failure);
      }
    };
  }

  @Override
  public void calling(Method method) {
    if (!VendorCalls.isHarmless(method)) {
      session.escape(method.getName());
    }
  }
}
