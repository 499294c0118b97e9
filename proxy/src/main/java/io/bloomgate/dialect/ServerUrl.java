package io.bloomgate.dialect;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the URL of a PostgreSQL or MySQL server tells. */
public final class ServerUrl {
  /** Only a plain host passes: the {@code (host=..,password=..)} forms may hold credentials. */
  private static final Pattern ADDRESS =
      Pattern.compile("//(?:.*@)?([\\w.-]+|\\[[0-9a-fA-F:.]+])(:\\d+)?(?:[/,][^@]*)?");

  private static final Pattern SPLITS_READS =
      Pattern.compile(
          "^[^/]*:(replication|load-?balance|aurora):|readWriteSplitting"
              + "|[?&]targetServerType=(prefer)?(secondary|slave)"
              + "|^(?!.*targetServerType=(primary|master)).*[?&]loadBalanceHosts=true",
          Pattern.CASE_INSENSITIVE);

  private static final Pattern RECONNECTS =
      Pattern.compile(
          "//[^/?]*,|^[^/]*:(failover|sequential):|[?&]autoReconnect(ForPools)?=(true|yes)",
          Pattern.CASE_INSENSITIVE);

  private ServerUrl() {}

  /** Whether a MySQL driver may replace a broken socket by itself. */
  public static boolean reconnects(String url) {
    return RECONNECTS.matcher(url).find();
  }

  /** The first {@code host:port} of the URL, with the given parts where it names none. */
  public static String address(String url, String defaultHost, String defaultPort) {
    int start = url.indexOf("//");
    int query = url.indexOf('?');
    int end = query < 0 ? url.length() : query;
    Matcher address = ADDRESS.matcher(start < 0 || start > end ? "" : url.substring(start, end));
    if (!address.matches()) {
      return defaultHost + ":" + defaultPort;
    }
    return address.group(1) + (address.group(2) == null ? ":" + defaultPort : address.group(2));
  }

  /** A scan through such a URL may read a replica that lacks the newest keys. */
  public static @Nullable String refusal(String url) {
    return SPLITS_READS.matcher(url).find()
        ? "the URL spreads statements over several servers; use a URL for the primary alone"
        : null;
  }
}
