package io.bloomgate.route;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the database replied to a lookup of absent keys, kept to be replayed. */
public interface Reply extends Decision {
  /** Whether the reply can be replayed for a key that its column labels may have to show. */
  boolean canShow(List<@Nullable Object> key);

  /** The values of its row as text, unless they are only nulls and zeros or one truth value. */
  @Nullable String contents();
}
