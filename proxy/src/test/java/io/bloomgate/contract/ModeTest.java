package io.bloomgate.contract;

import static io.bloomgate.contract.Rig.COUNT;
import static io.bloomgate.contract.Rig.INSERT;
import static io.bloomgate.contract.Rig.LOOKUP;
import static io.bloomgate.contract.Rig.finds;
import static io.bloomgate.contract.Rig.update;
import static org.assertj.core.api.Assertions.assertThat;

import io.bloomgate.testing.Server;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Audits, the modes, and guards that are limited to one query. */
@ParameterizedClass
@EnumSource(Server.class)
class ModeTest extends Contract {
  @Test
  void anAuditFindsAnUnseenWriterAndStopsTheAnswers() throws Exception {
    configure("audit-rate", "1");
    for (String sql : List.of(LOOKUP, COUNT, "SELECT MAX(id) FROM users WHERE email = ?")) {
      rig.rearm();
      long audits = rig.count("Audits");
      long mismatches = rig.count("Mismatches");
      assertThat(rig.sameTwice(app, sql, rig.freshKey())).isFalse();
      assertThat(rig.count("Audits")).isEqualTo(audits + 1);
      assertThat(rig.count("Mismatches")).isEqualTo(mismatches);

      String key = rig.freshKey();
      update(rig.oracle(), INSERT, key);
      assertThat(rig.same(app, sql, key)).isFalse();
      assertThat(rig.count("Mismatches")).as(sql).isEqualTo(mismatches + 1);
      assertThat(rig.state()).isEqualTo("SHADOW");
      assertThat(rig.reason()).contains("setMode").doesNotContain(key);
      rig.setMode("on");
    }
  }

  /** The reply to a key that an unseen writer stored would otherwise be given for every key. */
  @Test
  void anUnseenWritersRowIsNotLearnedAsTheEmptyReply() throws Exception {
    configure();
    rig.rearm();
    String sql = "SELECT COUNT(*), MAX(email) FROM users WHERE email = ?";
    update(rig.oracle(), INSERT, "unseen@x");
    assertThat(rig.same(app, sql, "unseen@x")).isFalse();
    assertThat(rig.sameTwice(app, sql, rig.freshKey())).isTrue();

    String worded = "SELECT COALESCE(MAX(email), 'free') FROM users WHERE email = ?";
    assertThat(rig.sameTwice(app, worded, "unseen@x")).isFalse();
    assertThat(rig.same(app, worded, rig.freshKey())).isFalse();
    assertThat(rig.sameTwice(app, worded, rig.freshKey())).isTrue();
  }

  @Test
  void shadowAsksEveryTimeAndCompares() throws Exception {
    configure("mode", "shadow");
    rig.await("SHADOW");
    assertThat(rig.answers(app)).isFalse();
    assertThat(rig.count("Mismatches")).isZero();
    update(rig.oracle(), INSERT, "shadowed@x");
    assertThat(finds(app, "shadowed@x")).isTrue();
    assertThat(rig.count("Mismatches")).isOne();
  }

  @Test
  void compareAnswersAboutHalfAndOffAnswersNoneButBothFollowWrites() throws Exception {
    configure("mode", "compare");
    rig.rearm();
    for (int i = 0; i < 200; i++) {
      assertThat(finds(app, rig.freshKey())).isFalse();
    }
    assertThat(rig.count("Answered")).isBetween(50L, 150L);
    update(app, INSERT, "compared@x");

    rig.setMode("off");
    assertThat(rig.answers(app)).isFalse();
    update(app, INSERT, "measured@x");
    rig.setMode("on");
    rig.assertFinds(app, "compared@x", "measured@x");
  }

  @Test
  void aConfiguredQueryAnswersItsOwnShapeOnly() throws Exception {
    configure(
        "guard.emails.column", null, "guard.emails.query", "select  ID from users where email=?");
    rig.rearm();
    assertThat(rig.sameTwice(app, LOOKUP, "a")).isTrue();
    assertThat(rig.sameTwice(app, LOOKUP.replace("?", "'a'"))).isTrue();
    assertThat(rig.sameTwice(app, COUNT, "a")).isFalse();
    assertFollows("an insert", "queried@x", () -> update(app, INSERT, "queried@x"));
  }
}
