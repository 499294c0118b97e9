package io.bloomgate.demo;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A seeded series of requests, each of which makes the service look up one email or id. */
record Workload(LookupKey key, double newShare, List<Request> requests) {
  enum Action {
    AVAILABLE,
    SIGNUP,
    LOGIN,
    PROFILE,

    /** Adds a user, and follows the redirect to the profile of the new id. */
    REGISTER
  }

  /** Above every id that a run can generate. */
  private static final long UNREACHED_IDS = 1_000_000_000;

  /**
   * @param subject an email, or for {@code PROFILE} an id
   */
  record Request(Action action, String subject) {}

  /**
   * @param prefix starts every new email, and keeps those of two workloads apart
   */
  static Workload of(
      LookupKey key, String prefix, double newShare, int count, int rows, long seed) {
    Random random = new Random(seed * 31 + prefix.hashCode());
    return new Workload(
        key,
        newShare,
        key == LookupKey.ID
            ? byId(prefix, newShare, count, rows, random)
            : byEmail(prefix, newShare, count, rows, random));
  }

  /**
   * Half of the absent ids lie between those of the users, and half above them all. One in five of
   * the other requests adds a user and looks up the new id, which a stale filter would get wrong.
   */
  private static List<Request> byId(
      String prefix, double absentShare, int count, int rows, Random random) {
    List<Request> requests = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      long id = UsersTable.seededId(1 + random.nextInt(rows));
      if (random.nextDouble() < absentShare) {
        long absent = random.nextBoolean() ? id - 1 : UNREACHED_IDS + random.nextInt(1 << 30);
        requests.add(new Request(Action.PROFILE, Long.toString(absent)));
      } else if (random.nextInt(5) == 0) {
        requests.add(new Request(Action.REGISTER, prefix + "." + i + "@example.com"));
      } else {
        requests.add(new Request(Action.PROFILE, Long.toString(id)));
      }
    }
    return requests;
  }

  /**
   * A new email is mostly checked for availability; one in a hundred signs up, and one tries to log
   * in. A known email is checked, logs in or tries to sign up again. One in ten of those signed up
   * earlier in this workload, which a stale filter would get wrong.
   */
  private static List<Request> byEmail(
      String prefix, double newShare, int count, int rows, Random random) {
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
    return requests;
  }

  /** Such as "95% new emails". */
  String describe() {
    return BigDecimal.valueOf(newShare).movePointRight(2).stripTrailingZeros().toPlainString()
        + "% "
        + key.absent;
  }

  Workload first(int count) {
    return new Workload(key, newShare, requests.subList(0, count));
  }
}
