package io.bloomgate.agent;

/** An agent that gave up, as {@code io.bloomgate:type=Agent}. One that works has no such MBean. */
public interface AgentMBean {
  /** {@code FAILED}. */
  String getState();

  /** What is wrong, and how to mend it. */
  String getReason();
}
