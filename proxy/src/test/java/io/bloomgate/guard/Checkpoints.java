package io.bloomgate.guard;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.Bloomgate;
import io.bloomgate.contract.Rig;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import javax.sql.DataSource;

/**
 * A data source below Bloomgate that can stop a thread just before or after a statement reaches the
 * real driver, which turns a race into a sequence.
 */
final class Checkpoints implements AutoCloseable {
  /** The scan of {@code users.email}, in every dialect. */
  static final String SCAN = "SELECT .email. FROM .*";

  /** Stops the first thread that gets there, until released. */
  static final class Stop {
    private final Pattern sql;
    private final boolean after;
    private final AtomicBoolean taken = new AtomicBoolean();
    private final CountDownLatch reached = new CountDownLatch(1);
    private final CountDownLatch released = new CountDownLatch(1);
    private volatile boolean failing;

    private Stop(String sql, boolean after) {
      this.sql = Pattern.compile(sql, Pattern.CASE_INSENSITIVE);
      this.after = after;
    }

    void awaitReached() throws InterruptedException {
      assertThat(reached.await(30, SECONDS)).as("reached " + sql).isTrue();
    }

    void release() {
      released.countDown();
    }

    void releaseWithFailure() {
      failing = true;
      release();
    }
  }

  private final List<Stop> stops = new CopyOnWriteArrayList<>();
  private final List<Connection> opened = new CopyOnWriteArrayList<>();
  private final Rig rig;
  private final DataSource source;
  private volatile Thread onlyThread;

  Checkpoints(Rig rig) {
    this.rig = rig;
    source =
        (DataSource)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {DataSource.class},
                (self, method, arguments) ->
                    method.getName().equals("getConnection")
                        ? open()
                        : method.invoke(this, arguments));
  }

  /** Connects through Bloomgate, with the rig's present settings. */
  Connection connect() throws SQLException {
    Properties settings = rig.properties();
    settings.keySet().removeIf(key -> !key.toString().startsWith("bloomgate."));
    Connection connection = Bloomgate.wrap(source, settings).getConnection();
    opened.add(connection);
    return connection;
  }

  Connection armed() throws SQLException {
    Connection connection = connect();
    rig.await("ARMED");
    return connection;
  }

  /** Refuses connections to every thread but this one, or to none. */
  void refuseBackground(boolean refuse) {
    onlyThread = refuse ? Thread.currentThread() : null;
  }

  Stop before(String sql) {
    return add(new Stop(sql, false));
  }

  Stop after(String sql) {
    return add(new Stop(sql, true));
  }

  private Stop add(Stop stop) {
    stops.add(stop);
    return stop;
  }

  private Connection open() throws SQLException {
    if (onlyThread != null && onlyThread != Thread.currentThread()) {
      throw new SQLException("too many connections for secret-password", "53300");
    }
    return watch(Connection.class, rig.database.connect(), null);
  }

  private <T> T watch(Class<T> type, Object real, String prepared) {
    return type.cast(
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {type},
            (self, method, arguments) -> call(real, prepared, method, arguments)));
  }

  private Object call(Object real, String prepared, Method method, Object[] arguments)
      throws Throwable {
    String sql = arguments != null && arguments[0] instanceof String text ? text : prepared;
    boolean executes = method.getName().startsWith("execute") && sql != null;
    if (executes) {
      pass(sql, false);
    }
    Object result;
    try {
      result = method.invoke(real, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
    if (executes) {
      pass(sql, true);
    }
    return result instanceof Statement && Statement.class.isAssignableFrom(method.getReturnType())
        ? watch(method.getReturnType(), result, sql)
        : result;
  }

  private void pass(String sql, boolean after) throws InterruptedException, SQLException {
    for (Stop stop : stops) {
      if (stop.after == after && stop.sql.matcher(sql).matches() && !stop.taken.getAndSet(true)) {
        stop.reached.countDown();
        stop.released.await();
        if (stop.failing) {
          throw new SQLException("terminating connection", "57P01");
        }
      }
    }
  }

  @Override
  public void close() throws SQLException {
    stops.forEach(Stop::release);
    for (Connection connection : opened) {
      connection.close();
    }
  }
}
