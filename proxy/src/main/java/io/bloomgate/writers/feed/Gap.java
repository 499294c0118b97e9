package io.bloomgate.writers.feed;

import java.io.IOException;

/** The stream may have missed a key. The message is fit for a log: it holds no key. */
public final class Gap extends IOException {
  private static final long serialVersionUID = 1;

  public Gap(String reason) {
    super(reason);
  }
}
