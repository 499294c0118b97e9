package io.bloomgate.coherence.feed;

import java.io.IOException;

/** The stream may have missed a key. The message is fit for a log: it holds no key. */
final class Gap extends IOException {
  private static final long serialVersionUID = 1;

  Gap(String reason) {
    super(reason);
  }
}
