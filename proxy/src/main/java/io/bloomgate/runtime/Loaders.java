package io.bloomgate.runtime;

import org.jspecify.annotations.Nullable;

/** Tells the class loaders that may be held for good from those of an undeployable application. */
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
