package io.bloomgate.writers.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://h                             | SINGLE false null null [h:6379] '' 0
          REDISS://p/a,ss@[::1]:7/3             | SINGLE true null p/a,ss [::1:7] '' 3
          redis-sentinel://a,b:2/main           | SENTINEL false null null [a:26379, b:2] 'main' 0
          rediss-sentinel://u:p@w@a:1/my-main/4 | SENTINEL true u p@w [a:1] 'my-main' 4
          redis-cluster://:p@a:1,[::1]:2        | CLUSTER false null p [a:1, ::1:2] '' 0
          rediss-cluster://a/0                  | CLUSTER true null null [a:6379] '' 0
          """)
  void isTakenApart(String text, String parts) {
    RedisUrl url = new RedisUrl(text);
    assertThat(
            "%s %s %s %s %s '%s' %d"
                .formatted(
                    url.kind,
                    url.tls,
                    url.user,
                    url.password,
                    url.addresses,
                    url.name,
                    url.database))
        .isEqualTo(parts);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://:s3cr3t@a,b                   | has several hosts
          redis://user:s3cr3t                   | its hosts and ports
          redis://a?password=s3cr3t             | its hosts and ports
          redis-sentinel://:s3cr3t@a:1          | /NAME[/database]
          redis-sentinel://:s3cr3t@a:1,/main    | its hosts and ports
          redis-sentinel://a/main?auth=s3cr3t   | what follows the last port
          redis-cluster://:s3cr3t@a:1/2         | what follows the last port
          redis-cluster://:s3cr3t@a:70000       | its hosts and ports
          """)
  void isRefusedWithoutItsPassword(String text, String reason) {
    assertThatThrownBy(() -> new RedisUrl(text))
        .hasMessageContaining(reason)
        .hasMessageNotContaining("s3cr3t");
  }
}
