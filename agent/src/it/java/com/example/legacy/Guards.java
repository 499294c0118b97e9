package com.example.legacy;

import java.lang.management.ManagementFactory;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import javax.management.JMException;
import javax.management.ObjectName;

/** The guards of this JVM, as an operator sees them through JMX. */
public final class Guards {
  private Guards() {}

  public static Set<ObjectName> names() throws JMException {
    return ManagementFactory.getPlatformMBeanServer()
        .queryNames(new ObjectName("io.bloomgate:type=Guard,*"), null);
  }

  /** A counter, summed over all guards. */
  public static long count(String counter) throws JMException {
    long sum = 0;
    for (ObjectName name : names()) {
      sum += (Long) ManagementFactory.getPlatformMBeanServer().getAttribute(name, counter);
    }
    return sum;
  }

  /** Orders a rebuild of each, and does not wait for it. */
  public static void rebuild() throws JMException {
    for (ObjectName name : names()) {
      ManagementFactory.getPlatformMBeanServer().invoke(name, "rebuild", null, null);
    }
  }

  /** The distinct values of an attribute. */
  public static String text(String attribute) throws JMException {
    Set<String> values = new TreeSet<>();
    for (ObjectName name : names()) {
      values.add("" + ManagementFactory.getPlatformMBeanServer().getAttribute(name, attribute));
    }
    return String.join(",", values);
  }

  /** The names of Bloomgate's threads. */
  public static Set<String> threads() {
    Set<String> names = new TreeSet<>();
    Thread.getAllStackTraces().keySet().forEach(thread -> names.add(thread.getName()));
    names.removeIf(name -> !name.startsWith("bloomgate"));
    return names;
  }

  public static void await(String state) throws JMException, InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(40);
    while (!text("State").equals(state)) {
      if (System.nanoTime() > deadline) {
        throw new AssertionError("Not " + state + " but " + text("State") + ": " + text("Reason"));
      }
      Thread.sleep(10);
    }
  }
}
