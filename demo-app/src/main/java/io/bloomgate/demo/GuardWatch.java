package io.bloomgate.demo;

import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import java.io.IOException;
import java.time.Duration;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** Watches the guard from outside the service, over JMX, as JConsole would. */
final class GuardWatch {
  /** How long a guard may go without progress. */
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  private GuardWatch() {}

  /** Returns once the guard answers lookups, or fails with the guard's own reason. */
  static void awaitArmed(ServiceProcess service)
      throws IOException, InterruptedException, JMException {
    try (JMXConnector jmx = connect(service)) {
      MBeanServerConnection beans = jmx.getMBeanServerConnection();
      ObjectName guard = guardIn(beans);
      Object progress = "";
      long progressed = System.nanoTime();
      while (true) {
        Object state = beans.getAttribute(guard, "State");
        if (state.equals("ARMED")) {
          return;
        }
        Object latest = beans.getAttribute(guard, "BuildProgress");
        if (!latest.equals(progress)) {
          progress = latest;
          progressed = System.nanoTime();
        }
        if (state.equals("REFUSED") || System.nanoTime() - progressed > PATIENCE.toNanos()) {
          throw DemoException.failed(
              "The guard is " + state + ": " + beans.getAttribute(guard, "Reason"));
        }
        Thread.sleep(50);
      }
    }
  }

  static void setMode(ServiceProcess service, String mode) throws IOException, JMException {
    try (JMXConnector jmx = connect(service)) {
      MBeanServerConnection beans = jmx.getMBeanServerConnection();
      beans.invoke(
          guardIn(beans), "setMode", new Object[] {mode}, new String[] {String.class.getName()});
    }
  }

  private static ObjectName guardIn(MBeanServerConnection beans) throws IOException, JMException {
    return beans.queryNames(new ObjectName("io.bloomgate:type=Guard,*"), null).stream()
        .findFirst()
        .orElseThrow(() -> DemoException.failed("The agent set up no guard; see its log."));
  }

  @SuppressWarnings("BanJNDI") // The address is that of our own child process.
  private static JMXConnector connect(ServiceProcess service) throws IOException {
    return JMXConnectorFactory.connect(address(service));
  }

  private static JMXServiceURL address(ServiceProcess service) throws IOException {
    try {
      VirtualMachine jvm = VirtualMachine.attach(Long.toString(service.pid()));
      try {
        return new JMXServiceURL(jvm.startLocalManagementAgent());
      } finally {
        jvm.detach();
      }
    } catch (AttachNotSupportedException e) {
      throw DemoException.failed("Cannot attach to the service's JVM: " + e.getMessage());
    }
  }
}
