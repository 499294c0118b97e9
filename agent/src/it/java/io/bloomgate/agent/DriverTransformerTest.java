package io.bloomgate.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DriverTransformerTest {
  private static final int MAJOR_VERSION = 7;

  private final DriverTransformer transformer = new DriverTransformer();

  @Test
  void aDriverCompiledForAFutureJavaIsHookedAndKeepsItsVersion() throws IOException {
    byte[] driver = bytesOf("org/h2/Driver");
    driver[MAJOR_VERSION] = 120;
    byte[] hooked = transformer.transform(null, "org/h2/Driver", null, null, driver);
    assertThat(new String(hooked, ISO_8859_1)).contains("connect$bloomgate");
    assertThat(hooked[MAJOR_VERSION]).isEqualTo((byte) 120);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "com/zaxxer/hikari/util/DriverDataSource",
        "org/h2/jdbcx/JdbcConnectionPool",
        "org/postgresql/ds/PGPoolingDataSource",
        "io/bloomgate/BloomDriver"
      })
  void poolsAndOurOwnDriverAreLeftAlone(String name) throws IOException {
    assertThat(transformer.transform(null, name, null, null, bytesOf(name))).isNull();
  }

  private static byte[] bytesOf(String name) throws IOException {
    try (InputStream in = ClassLoader.getSystemResourceAsStream(name + ".class")) {
      return in.readAllBytes();
    }
  }
}
