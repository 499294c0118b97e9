package io.bloomgate.agent;

import java.util.ArrayList;
import java.util.List;

/** Who asked for a connection, read from the stack inside a hook. */
final class Callers {
  private final Vendor vendor;

  /** The driver's own classes between the hook and the first foreign frame, innermost first. */
  private final List<String> inDriver = new ArrayList<>();

  private String outside = "a thread of the driver";

  Callers(String hookedClass) {
    vendor = Vendor.of(hookedClass);
    String library = Vendor.library(hookedClass);
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      String name = frame.getClassName();
      if (Vendor.library(name).equals(library)) {
        if (!name.equals(hookedClass)) {
          inDriver.add(name);
        }
      } else if (!isOursOrJdk(name)) {
        outside = name;
        break;
      }
    }
  }

  /**
   * Whether this session begins while another is still being constructed: for a listener, a trigger
   * or a linked table of an H2 database that is opening. The call in progress will not return it,
   * so it gets no wrapper, and a key written through it would read as absent.
   */
  static boolean isWithinAnotherSession(String connectionClass) {
    int constructions = 0;
    boolean constructing = false;
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      boolean before = constructing;
      constructing =
          frame.getClassName().equals(connectionClass) && frame.getMethodName().equals("<init>");
      // Constructors that call each other make one session.
      if (constructing && !before) {
        constructions++;
      }
    }
    return constructions > 1;
  }

  private static boolean isOursOrJdk(String name) {
    return name.equals(Callers.class.getName())
        || name.startsWith(Hooks.class.getName())
        || name.startsWith("io.bloomgate.jdbc.")
        || name.startsWith("java.")
        || name.startsWith("jdk.")
        || name.startsWith("sun.")
        || name.startsWith("com.sun.proxy.");
  }

  /** Whether the driver wants the connection for itself, and so expects its own class. */
  boolean isDriverItself() {
    return inDriver.stream().anyMatch(vendor::isInternal);
  }

  /** The class that a user would look for. */
  @Override
  public String toString() {
    return inDriver.isEmpty()
        ? outside
        : inDriver.get(inDriver.size() - 1) + ", for " + outside + ",";
  }
}
