package io.bloomgate.demo;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A seeded series of requests, each of which makes the service look up one email. */
record Workload(double newShare, List<Request> requests) {
  enum Action {
    AVAILABLE,
    SIGNUP,
    LOGIN
  }

  record Request(Action action, String email) {}

  /**
   * A new email is mostly checked for availability; one in a hundred signs up, and one tries to log
   * in. A known email is checked, logs in or tries to sign up again. One in ten of those signed up
   * earlier in this workload, which a stale filter would get wrong.
   *
   * @param prefix starts every new email, and keeps those of two workloads apart
   */
  static Workload of(String prefix, double newShare, int count, int rows, long seed) {
    Random random = new Random(seed * 31 + prefix.hashCode());
    List<Request> requests = new ArrayList<>();
    List<String> signedUp = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int dice = random.nextInt(100);
      if (random.nextDouble() < newShare) {
        String email = prefix + "." + i + "." + random.nextInt(1_000_000) + "@example.com";
        Action action = dice == 0 ? Action.SIGNUP : dice == 1 ? Action.LOGIN : Action.AVAILABLE;
        requests.add(new Request(action, email));
        if (action == Action.SIGNUP) {
          signedUp.add(email);
        }
      } else {
        String email =
            !signedUp.isEmpty() && random.nextInt(10) == 0
                ? signedUp.get(random.nextInt(signedUp.size()))
                : UsersTable.seededEmail(1 + random.nextInt(rows));
        Action action = dice < 5 ? Action.SIGNUP : dice < 25 ? Action.LOGIN : Action.AVAILABLE;
        requests.add(new Request(action, email));
      }
    }
    return new Workload(newShare, requests);
  }

  String newPercent() {
    return BigDecimal.valueOf(newShare).movePointRight(2).stripTrailingZeros().toPlainString()
        + "%";
  }

  Workload first(int count) {
    return new Workload(newShare, requests.subList(0, count));
  }
}
