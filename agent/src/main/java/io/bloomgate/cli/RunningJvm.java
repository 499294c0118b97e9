package io.bloomgate.cli;

import static java.util.stream.Collectors.joining;

import io.bloomgate.Gateway;
import io.bloomgate.guard.GuardMBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.RuntimeMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import javax.management.JMX;
import javax.management.MBeanServerConnection;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import org.jspecify.annotations.Nullable;

/** The guards of another process on this machine, through their MBeans. */
final class RunningJvm implements AutoCloseable {
  /** One guard on one database. */
  static final class Guard {
    final String name;
    final String database;
    final GuardMBean bean;

    Guard(ObjectName id, GuardMBean bean) {
      name = unquoted(id.getKeyProperty("name"));
      database = unquoted(id.getKeyProperty("database"));
      this.bean = bean;
    }

    private static String unquoted(String value) {
      return value.startsWith("\"") ? ObjectName.unquote(value) : value;
    }

    @Override
    public String toString() {
      return name + " on " + database;
    }
  }

  final long pid;
  private final JMXConnector connector;
  private final MBeanServerConnection server;

  /**
   * @param wanted null for the only JVM that runs Bloomgate
   */
  @SuppressWarnings("BanJNDI") // The address is the RMI stub that the attached JVM hands out.
  RunningJvm(@Nullable Long wanted)
      throws InputException, IOException, ReflectiveOperationException {
    LocalJvms jvms = new LocalJvms();
    pid = wanted != null ? wanted : jvms.findOnlyOne();
    try {
      connector = JMXConnectorFactory.connect(jvms.connectorOf(pid));
      server = connector.getMBeanServerConnection();
    } catch (IOException e) {
      throw new InputException(
          "Cannot reach the JMX connector of process "
              + pid
              + ". Run this in the application's container, and check that its host name, or its"
              + " java.rmi.server.hostname, leads to this machine.");
    }
  }

  List<Guard> guards() throws IOException, MalformedObjectNameException {
    List<Guard> guards = new ArrayList<>();
    for (ObjectName id :
        new TreeSet<>(server.queryNames(new ObjectName("io.bloomgate:type=Guard,*"), null))) {
      guards.add(new Guard(id, JMX.newMBeanProxy(server, id, GuardMBean.class)));
    }
    return guards;
  }

  /** At least one guard: those of this name, or all if it is null. */
  List<Guard> guards(@Nullable String name)
      throws IOException, MalformedObjectNameException, InputException {
    List<Guard> all = guards();
    if (all.isEmpty()) {
      throw new InputException("Process " + pid + " has no guard: " + whyUnguarded(true));
    }
    List<Guard> named = new ArrayList<>(all);
    named.removeIf(guard -> name != null && !guard.name.equalsIgnoreCase(name));
    if (named.isEmpty()) {
      throw new InputException(
          all.stream()
              .map(guard -> guard.name)
              .distinct()
              .collect(joining(", ", "Process " + pid + " has no such guard. It has ", ".")));
    }
    return named;
  }

  /** Why Bloomgate gave up or has no guard there, or null if neither is so. */
  @Nullable String whyUnguarded(boolean hasNoGuard) throws IOException {
    String told =
        ManagementFactory.getPlatformMXBean(server, RuntimeMXBean.class)
            .getSystemProperties()
            .get(Gateway.UNGUARDED);
    return told != null || !hasNoGuard
        ? told
        : "it does not run Bloomgate, has not connected to a database yet, or has no guard in its"
            + " settings.";
  }

  @Override
  public void close() throws IOException {
    connector.close();
  }
}
