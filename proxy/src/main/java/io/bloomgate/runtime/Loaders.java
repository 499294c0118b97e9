package io.bloomgate.runtime;

import org.jspecify.annotations.Nullable;

/**
 * Tells class loaders that are safe to keep from those of an application that may be undeployed.
 */
public final class Loaders {
  private Loaders() {}

  /** Whether the loader lives at least as long as Bloomgate's own. */
  public static boolean outlivesUs(@Nullable ClassLoader loader) {
    for (ClassLoader start :
        new ClassLoader[] {Loaders.class.getClassLoader(), ClassLoader.getSystemClassLoader()}) {
      for (ClassLoader known = start; known != null; known = known.getParent()) {
        if (known == loader) {
          return true;
        }
      }
    }
    return loader == null;
  }
}
