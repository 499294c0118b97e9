package io.bloomgate.agent;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import org.jspecify.annotations.Nullable;

/**
 * The jar's two entry points. Each only opens the private class loader and continues there.
 *
 * <p>The build marks this one class as Java 6, so that an older JVM can say that it is too old and
 * carry on. So no lambdas here.
 */
public final class Premain {
  /**
   * The running agent's {@code Hooks}, or null when it could not start. Rewritten drivers and other
   * copies of Bloomgate read this by name through the system class loader, which they can reach
   * from any loader or module. Appending to the boot class path instead makes the JVM print a
   * warning and stop sharing class data.
   */
  public static volatile @Nullable Object hooks;

  /** Where the agent's copy of Bloomgate lives, for an application's own copy to hand over to. */
  public static volatile @Nullable ClassLoader loader;

  /** Whether the JVM was started with the agent, rather than with its jar on the class path. */
  public static volatile boolean attached;

  private Premain() {}

  /** Never throws, since a JVM aborts when an agent does. */
  public static void premain(@Nullable String argument, Instrumentation instrumentation) {
    if (attached) {
      System.err.println("bloomgate: -javaagent names Bloomgate twice. Only the first counts.");
      return;
    }
    attached = true;
    try {
      ClassLoader own = PrivateLoader.open();
      loader = own;
      hooks =
          own.loadClass("io.bloomgate.agent.Agent")
              .getMethod("start", String.class, Instrumentation.class)
              .invoke(null, argument, instrumentation);
    } catch (Exception | LinkageError e) {
      Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
      System.err.println(
          "bloomgate: the agent cannot start on this JVM ("
              + cause
              + "). It needs Java 8 or later, the modules java.sql and java.management, and no"
              + " security manager. The application runs unguarded.");
    }
  }

  /** Runs the command line. */
  public static void main(String[] arguments) throws Exception {
    ClassLoader own = PrivateLoader.open();
    Thread.currentThread().setContextClassLoader(own);
    own.loadClass("io.bloomgate.cli.Main")
        .getMethod("main", String[].class)
        .invoke(null, (Object) arguments);
  }
}
