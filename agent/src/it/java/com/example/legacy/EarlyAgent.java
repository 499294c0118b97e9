package com.example.legacy;

/** Another agent, which loads a driver before Bloomgate's can see it. */
public final class EarlyAgent {
  private EarlyAgent() {}

  public static void premain(String driver) throws ClassNotFoundException {
    Class.forName(driver);
  }
}
