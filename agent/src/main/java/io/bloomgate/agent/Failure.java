package io.bloomgate.agent;

import io.bloomgate.Gateway;
import io.bloomgate.runtime.Background;
import io.bloomgate.runtime.Log;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.management.ManagementFactory;
import java.security.ProtectionDomain;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.management.StandardMBean;
import org.jspecify.annotations.Nullable;

/** Shows that the agent gave up because of a bad setting, to {@code status} and through JMX. */
final class Failure implements AgentMBean {
  private final String reason;

  private Failure(String reason) {
    this.reason = reason;
    System.setProperty(Gateway.UNGUARDED, reason);
  }

  static void atConnect(String reason) {
    new Failure(reason).register();
  }

  /**
   * The MBean waits for the first JDBC driver to load. JMX starts {@code java.util.logging}, and
   * WildFly does not boot unless it is the first to do that.
   */
  static void atStart(String reason, Instrumentation instrumentation) {
    Thread registration = Background.daemon(new Failure(reason)::register, "agent");
    AtomicBoolean started = new AtomicBoolean();
    // A transformer that loads a class of its own can meet that class half defined.
    Vendor unguardable = Vendor.OTHER;
    instrumentation.addTransformer(
        new ClassFileTransformer() {
          @Override
          public byte @Nullable [] transform(
              @Nullable ClassLoader loader,
              @Nullable String name,
              @Nullable Class<?> redefined,
              @Nullable ProtectionDomain domain,
              byte[] bytes) {
            if (name != null
                && Vendor.of(name.replace('/', '.')) != unguardable
                && !started.getAndSet(true)) {
              instrumentation.removeTransformer(this);
              registration.start();
            }
            return null;
          }
        });
  }

  private void register() {
    try {
      ManagementFactory.getPlatformMBeanServer()
          .registerMBean(
              new StandardMBean(this, AgentMBean.class), new ObjectName("io.bloomgate:type=Agent"));
    } catch (InstanceAlreadyExistsException e) {
      // An earlier connection had a bad setting too.
    } catch (JMException | RuntimeException | LinkageError e) {
      Log.error("the agent's MBean could not be registered", e);
    }
  }

  @Override
  public String getState() {
    return "FAILED";
  }

  @Override
  public String getReason() {
    return reason;
  }
}
