package io.bloomgate.writers.redis;

/** Redis did not do what was asked. The message has the cause and the remedy, and no secret. */
public final class RedisFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  public final String reason;

  /** Whether it will last until somebody changes a setting. */
  public final boolean lasting;

  private RedisFailure(String reason, boolean lasting) {
    super(reason, null, false, false);
    this.reason = reason;
    this.lasting = lasting;
  }

  public static RedisFailure passing(String reason) {
    return new RedisFailure(reason, false);
  }

  public static RedisFailure lasting(String reason) {
    return new RedisFailure(reason, true);
  }

  public static RedisFailure lostFilter() {
    return passing(
        "Redis lost the filter; if that recurs, give it more memory so that none is evicted");
  }

  /** Shows only the first word of an error reply: the rest may quote a password. */
  public static RedisFailure ofReply(String command, String error) {
    String code = error.matches("(?s)[A-Z]{2,12}( .*)?") ? error.split(" ", 2)[0] : "ERR";
    if (command.equals("AUTH") || code.equals("NOAUTH") || code.equals("WRONGPASS")) {
      return lasting(
          "Redis does not accept the credentials ("
              + code
              + "); correct the user and password in redis.url");
    }
    String refused = "Redis refused " + command + " (" + code + "); ";
    switch (code) {
      case "NOPERM":
        return lasting(
            refused + "allow the user of redis.url this command and the keys bloomgate:*");
      case "WRONGTYPE":
        return lasting(refused + "a key named bloomgate:* has the wrong type, so delete it");
      case "OOM":
        return passing(refused + "it is full, so raise its maxmemory");
      case "MOVED":
      case "ASK":
      case "TRYAGAIN":
        return passing(refused + "the filter's slot is moving, and answers resume once it has");
      case "CLUSTERDOWN":
        return passing(refused + "the cluster is down, so see CLUSTER INFO");
      default:
        return passing(
            refused
                + (command.equals("SELECT")
                    ? "correct the database number in redis.url"
                    : "see its log, and check that it is version 6 or later"));
    }
  }
}
