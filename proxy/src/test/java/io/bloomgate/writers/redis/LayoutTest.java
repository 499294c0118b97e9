package io.bloomgate.writers.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.contract.Rig;
import io.bloomgate.filter.KeyHash;
import io.bloomgate.testing.Eventually;
import io.bloomgate.testing.RedisServer;
import io.bloomgate.testing.Server;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Two releases meet during a deploy. Whoever has to change a figure here must also raise {@link
 * Listing#VERSION}, or each will look for keys where the other has not put them.
 */
class LayoutTest {
  private static final Listing LISTING = Listing.parse("2b", "bitmap 100 0.01 120 3 lineage -7");
  private static final long[] KEYS = {KeyHash.caseless("Ann@example.com")};

  @Test
  void theDirectoryListsAFilterWithTheDigestOfItsFold() throws Exception {
    try (RedisServer redis = RedisServer.redis();
        Rig rig = Rig.on(Server.POSTGRESQL)) {
      rig.database.execute("ALTER TABLE users DROP CONSTRAINT uk_users_email");
      rig.set("writers", "redis").set("redis.url", redis.url()).armed();
      String directory = "bloomgate:1:" + rig.database.name() + ".public.users.email";
      String lineage = Wire.field(redis.call("INFO replication"), "master_replid:");

      assertThat(redis.call("HVALS " + directory))
          .isEqualTo("bitmap 1024 0.01 1227 7 " + lineage + " -8926665532045538872");
      assertThat(redis.call("STRLEN " + directory + ":" + redis.call("HKEYS " + directory)))
          .isEqualTo("1243");

      // Guards that make different keys fall back on the filter that the first release knows.
      String query = "SELECT 1 FROM users WHERE email = ? AND name = ?";
      rig.set("guard.wider.query", query).connect();
      Eventually.passes(
          () -> assertThat(redis.call("HVALS " + directory)).endsWith(" -5326729539796919929"));
    }
  }

  @Test
  void aKeyHasItsBitsAndItsItem() {
    Command bits = new BitmapStore("d", LISTING).addition(KEYS, 0, 1);
    assertThat(bits.arguments.stream().map(Command::text).collect(Collectors.joining(" ")))
        .isEqualTo("d:2b GET i64 0 SET u1 268 1 SET u1 394 1 SET u1 784 1");

    List<byte[]> items = new BloomStore("d", LISTING).question(KEYS).arguments;
    assertThat(items.subList(0, 5))
        .map(Command::text)
        .containsExactly("d:2b", "2b.0", "2b.1", "2b.2", "2b.3");
    assertThat(HexFormat.of().formatHex(items.get(5))).isEqualTo("0bdd14c4e174cb8f");
  }

  @Test
  void signalsHaveTheirNumbers() {
    Membership membership = new Membership("public.users.email", 1, () -> {});
    membership.shares("lineage/0 1");
    membership.adds(new long[] {1});
    membership.filters.add(new SharedFilter(new BitmapStore("d", LISTING), false));
    Set<Long> sought = new LinkedHashSet<>();
    membership.signals(new HashSet<>(), sought);

    assertThat(SharedFilter.Signal.values())
        .extracting(Enum::name)
        .containsExactly("KEPT", "READY", "OPEN", "BUILDER", "BUILT");
    assertThat(sought.stream().map(Long::toHexString).collect(Collectors.joining(" ")))
        .isEqualTo(
            "a5d059ea6fb1b2a2 7a068c624a5fd681 90768eaca7991be4 4f0a61d9c798d8ca fb2bf4996809baf7"
                + " bdbfb556329aee83 6f14aec17cb2794b 5a9ff51ba33adc1c");
  }

  @Test
  void aFilterThatWasRolledBackDoesNotAnswer() throws Exception {
    try (RedisServer redis = RedisServer.redis()) {
      Primaries first = new Primaries(redis.url());
      Link link = new Link(first, "column");
      Store store = new Directory(link).create(1000, 0.01, Long.MAX_VALUE, 0, true);
      redis.call("SAVE");
      store.send(link, Link.PATIENT, store.addition(KEYS, 0, 1));
      redis.kill();
      redis.start();

      Primaries second = new Primaries(redis.url());
      Link fresh = new Link(second, "column");
      Command question = store.question(KEYS);
      assertThatThrownBy(() -> store.send(fresh, Link.PATIENT, question))
          .hasMessageContaining("restarted or failed over");
      assertThat(store.lacksAll(question.confirm(), 1)).as("the reply alone misleads").isTrue();
      first.close();
      second.close();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFilterThatWasLostAndMadeAgainNeitherAnswersNorIsFilled(boolean kvrocks) throws Exception {
    try (RedisServer redis = kvrocks ? RedisServer.kvrocks() : RedisServer.redis()) {
      Primaries first = new Primaries(redis.url());
      Link link = new Link(first, "column");
      Store store = new Directory(link).create(1000, 0.01, Long.MAX_VALUE, 0, true);
      Command question = store.question(KEYS);
      store.send(link, Link.PATIENT, question);
      assertThat(store.lacksAll(question, 1)).isTrue();
      store.load(link, batches -> batches.addAll(KEYS, 1));
      store.send(link, Link.PATIENT, question);
      assertThat(store.lacksAll(question, 1)).isFalse();

      String key = Command.text(store.key);
      redis.call("DEL " + key);
      assertThatThrownBy(() -> store.load(link, batches -> batches.addAll(KEYS, 1)))
          .isInstanceOf(RedisFailure.class);
      redis.call(kvrocks ? "BF.ADD " + key + " other" : "SETBIT " + key + " 9999 1");
      assertThatThrownBy(() -> store.send(link, Link.PATIENT, question))
          .hasMessageContaining("lost the filter");
      first.close();
    }
  }
}
