package io.bloomgate.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bloomgate.demo.Client.Reply;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DemoTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --rows 0                                | --rows must be from 1
          --rows many                             | --rows
          --requests -5                           | --requests must be from 1
          --new-share 95                          | write 95% or 0.95
          --new-share NaN                         | write 95% or 0.95
          --new-share ,                           | --new-share
          --scenario slow                         | SIGNUP
          --clients 0                             | --clients must be from 1
          --html no/such/page.html                | --html must name a file
          --redis redis://:secret@localhost       | needs a --url
          --row 5                                 | --rows
          --password secret                       | need --url
          --url postgres://me:secret@localhost/db | must start with jdbc:
          --url jdbc:h2:mem:                      | Name it
          --url jdbc:h2:relative;PASSWORD=secret  | Cannot connect
          """)
  void wrongCallSaysWhatToChange(String arguments, String message) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status = Demo.run(new PrintWriter(out), new PrintWriter(err), arguments.split(" ", -1));
    assertThat(status).isEqualTo(2);
    assertThat(err.toString()).contains(message).doesNotContain("secret", "\tat ");
    assertThat(out.toString()).isEmpty();
  }

  @Test
  void percentilesAreByNearestRank() {
    long[] twenty = LongStream.rangeClosed(1, 20).toArray();
    assertThat(Scoreboard.percentile(twenty, 50)).isEqualTo(10);
    assertThat(Scoreboard.percentile(twenty, 95)).isEqualTo(19);
    assertThat(Scoreboard.percentile(twenty, 99)).isEqualTo(20);
    assertThat(Scoreboard.percentile(new long[] {7}, 50)).isEqualTo(7);
  }

  @Test
  void oneDifferentReplyFailsTheDemo() {
    Workload workload = Workload.of(LookupKey.EMAIL, "visitor", 0.5, 2, 10, 1);
    Reply free = new Reply("200 free", 1, 1);
    var before = new Measurement(workload, List.of(free, new Reply("200 taken", 1, 1)), 2);
    var after = new Measurement(workload, List.of(free, free), 0);
    assertThatThrownBy(() -> after.requireSameRepliesAs(before))
        .hasMessageContaining(workload.requests().get(1).subject());
  }
}
