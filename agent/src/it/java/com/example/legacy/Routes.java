package com.example.legacy;

import static com.example.legacy.Database.PASSWORD;
import static com.example.legacy.Database.URL;
import static com.example.legacy.Database.USER;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import javax.sql.ConnectionEvent;
import javax.sql.ConnectionEventListener;
import javax.sql.PooledConnection;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.postgresql.core.BaseConnection;

/** Gets a connection in every way that JDBC offers, and writes through each. */
public final class Routes {
  private final Connection reader;

  private Routes(Connection reader) {
    this.reader = reader;
  }

  /** Returns with a connection open: no thread of the agent's may keep the JVM alive. */
  public static void main(String[] args) throws Exception {
    Routes routes = new Routes(Database.open());
    routes.plain();
    routes.pooled();
    routes.xa();
    routes.vendorSpecific();
    System.out.println("MBeans: " + Guards.names().size());
  }

  private void check(String name, Callable<Connection> route) throws Exception {
    try (Connection writer = route.call()) {
      Users.check(name, writer, reader);
    }
  }

  private void plain() throws Exception {
    check("DriverManager", Database::connect);
    check("Driver", () -> DriverManager.getDriver(URL).connect(URL, Database.credentials()));
    check("DataSource", () -> Database.dataSource().getConnection());
    check("DataSource as user", () -> Database.dataSource().getConnection(USER, PASSWORD));
    long answered = Guards.count("Answered");
    for (int i = 0; i < 5; i++) {
      try (Connection once = Database.dataSource().getConnection()) {
        Users.has(once, "once" + i + "@example.com");
      }
    }
    System.out.println("one lookup for each DataSource: " + (Guards.count("Answered") > answered));
    try {
      DriverManager.getConnection(URL, "nobody", "wrong").close();
      throw new AssertionError("A wrong password was accepted");
    } catch (SQLException expected) {
      check("after a failed connect", Database::connect);
    }
    DriverManager.setLoginTimeout(30);
    check("with a login timeout", Database::connect);
    DriverManager.setLoginTimeout(0);
  }

  private void pooled() throws Exception {
    PooledConnection pooled = Database.pooledSource().getPooledConnection();
    List<Object> sources = new ArrayList<>();
    pooled.addConnectionEventListener(
        new ConnectionEventListener() {
          @Override
          public void connectionClosed(ConnectionEvent event) {
            sources.add(event.getSource());
          }

          @Override
          public void connectionErrorOccurred(ConnectionEvent event) {}
        });
    check("PooledConnection", pooled::getConnection);
    check("its second handle", pooled::getConnection);
    System.out.println("events name their source: " + (sources.indexOf(pooled) == 0));
    pooled.close();
  }

  private void xa() throws Exception {
    XAConnection xa = Database.xaSource().getXAConnection(USER, PASSWORD);
    Connection handle = xa.getConnection();
    XAResource resource = xa.getXAResource();
    for (boolean onePhase : new boolean[] {true, false}) {
      Xid xid = new Branch(onePhase ? 1 : 2);
      String email = onePhase + "@example.com";
      resource.start(xid, XAResource.TMNOFLAGS);
      Users.add(handle, email);
      resource.end(xid, XAResource.TMSUCCESS);
      if (!onePhase) {
        resource.prepare(xid);
      }
      resource.commit(xid, onePhase);
      Guards.await("ARMED");
      System.out.println(
          (onePhase ? "XA in one phase: " : "XA in two phases: ")
              + (Users.has(reader, email) && Users.whoAnswers(reader).equals("filter")
                  ? "guarded"
                  : "LOST or not answered"));
    }
    System.out.println("same resource manager: " + resource.isSameRM(xa.getXAResource()));
    check("XAConnection outside a branch", xa::getConnection);
    xa.close();
  }

  @SuppressWarnings("StatementSwitchToExpressionSwitch") // This is also compiled as Java 8.
  private void vendorSpecific() throws Exception {
    switch (Database.VENDOR) {
      case "postgresql":
        System.out.println("cast: " + (((BaseConnection) reader).getBackendPID() > 0));
        break;
      case "mysql":
        System.out.println("cast: " + (((com.mysql.cj.jdbc.JdbcConnection) reader).getId() > 0));
        multiHost();
        break;
      case "mariadb":
        try (Connection other = Database.connect()) {
          long id = other.unwrap(org.mariadb.jdbc.Connection.class).getThreadId();
          System.out.println("unwrap: " + (id > 0));
        }
        break;
      default:
        try (Connection other = Database.connect()) {
          Object session = other.unwrap(org.h2.jdbc.JdbcConnection.class).getSession();
          System.out.println("unwrap: " + (session != null));
        }
        // Its management database is H2's own affair.
        org.h2.tools.Server.createTcpServer("-tcpPort", "0").start().stop();
    }
    check("afterwards", Database::connect);
  }

  /** Connector/J opens the second host's connection by itself, long after {@code connect}. */
  private void multiHost() throws Exception {
    String url = URL.replaceFirst("//[^:]+(:\\d+)", "loadbalance://127.0.0.1$1,localhost$1");
    try (Connection balanced = DriverManager.getConnection(url, USER, PASSWORD)) {
      balanced.setAutoCommit(false);
      for (int i = 0; i < 20; i++) {
        // Each commit picks a host at random.
        Users.add(balanced, "balanced" + i + "@example.com");
        balanced.commit();
      }
    }
    System.out.println("multi-host write found: " + Users.has(reader, "balanced19@example.com"));
  }

  private static final class Branch implements Xid {
    private final byte id;

    Branch(int id) {
      this.id = (byte) id;
    }

    @Override
    public int getFormatId() {
      return 1;
    }

    @Override
    public byte[] getGlobalTransactionId() {
      return new byte[] {id};
    }

    @Override
    public byte[] getBranchQualifier() {
      return new byte[] {id};
    }
  }
}
