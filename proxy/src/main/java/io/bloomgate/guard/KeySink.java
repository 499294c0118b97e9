package io.bloomgate.guard;

/** Takes keys in batches. The caller may use the array again afterwards. */
@FunctionalInterface
public interface KeySink {
  void addAll(long[] keys, int count);
}
