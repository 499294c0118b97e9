package io.bloomgate.writers.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A Redis command and, once it has been sent, its reply. */
public final class Command {
  private static final int LOOKUP_ARGUMENTS = 32;

  public final String name;
  public final List<byte[]> arguments = new ArrayList<>(LOOKUP_ARGUMENTS);
  private Predicate<Command> expectation = command -> true;
  private @Nullable Object reply;
  private @Nullable String error;

  public Command(String name, Object... arguments) {
    this.name = name;
    with(arguments);
  }

  public Command with(Object... more) {
    for (Object argument : more) {
      arguments.add(argument instanceof byte[] ? (byte[]) argument : bytes(argument));
    }
    return this;
  }

  public static byte[] bytes(Object value) {
    return value.toString().getBytes(UTF_8);
  }

  public static String text(@Nullable Object reply) {
    return reply instanceof byte[] ? new String((byte[]) reply, UTF_8) : String.valueOf(reply);
  }

  /** Sets the check that the reply must pass, which fails if the filter was lost or replaced. */
  public Command expecting(Predicate<Command> intact) {
    expectation = intact;
    return this;
  }

  public void replied(@Nullable Object value, @Nullable String refusal) {
    reply = value;
    error = refusal;
  }

  public boolean failed() {
    return error != null;
  }

  /** Whether a cluster's node says that the key is not to be had there. */
  boolean wasMisdirected() {
    return error != null && (error.startsWith("MOVED") || error.startsWith("CLUSTERDOWN"));
  }

  /** Throws unless Redis has replied as expected. */
  public Command confirm() {
    if (error != null) {
      throw RedisFailure.ofReply(name, error);
    }
    if (!expectation.test(this)) {
      throw RedisFailure.lostFilter();
    }
    return this;
  }

  public String text() {
    return text(reply);
  }

  /** Empty unless the reply is a string. */
  byte[] raw() {
    return reply instanceof byte[] ? (byte[]) reply : new byte[0];
  }

  public List<?> list() {
    return reply instanceof List ? (List<?>) reply : Collections.emptyList();
  }

  public long number() {
    return reply instanceof Long ? (Long) reply : 0;
  }

  /** Whether the reply is a list that holds this number at this place. */
  public boolean has(int index, long number) {
    Object element = index < list().size() ? list().get(index) : null;
    return element instanceof Long && (Long) element == number;
  }
}
