package io.bloomgate.demo;

import io.bloomgate.demo.Client.Reply;
import java.util.List;

/** The requests that were sent, their replies, and how many lookups reached the database. */
record Measurement(Workload workload, List<Reply> replies, long queries) {

  /** Fails at the first request to which the other run got another reply. */
  void requireSameRepliesAs(Measurement before) {
    for (int i = 0; i < before.replies.size(); i++) {
      String expected = before.replies.get(i).text();
      String actual = replies.get(i).text();
      if (!actual.equals(expected)) {
        throw DemoException.failed(
            "The replies differ. %s got \"%s\" without the agent and \"%s\" with it."
                .formatted(workload.requests().get(i), expected, actual));
      }
    }
  }
}
