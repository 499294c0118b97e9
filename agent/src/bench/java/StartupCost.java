import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Times a JVM with and without the agent, turn about. From the project's folder, after a build:
 *
 * <pre>java agent/src/bench/java/StartupCost.java [the application's arguments to java]</pre>
 *
 * <p>The application must end by itself. Without one this times {@code java -version}.
 */
final class StartupCost {
  private static final int RUNS = Integer.getInteger("runs", 11);

  private StartupCost() {}

  public static void main(String[] args) throws Exception {
    Path settings = Files.createTempFile("bloomgate", ".properties");
    settings.toFile().deleteOnExit();
    Files.writeString(settings, "writers = this-jvm\nguard.emails.column = users.email\n");
    List<String> plain = new ArrayList<>(args.length == 0 ? List.of("-version") : List.of(args));
    plain.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
    List<String> attached = new ArrayList<>(plain);
    attached.add(1, "-javaagent:agent/target/bloomgate-agent.jar=" + settings);

    long[] without = new long[RUNS];
    long[] with = new long[RUNS];
    for (int i = 0; i < RUNS; i++) {
      without[i] = millis(plain);
      with[i] = millis(attached);
    }
    Arrays.sort(without);
    Arrays.sort(with);
    System.out.printf(
        "Median of %d runs: %d ms without the agent, %d ms with it, %d ms added%n",
        RUNS, without[RUNS / 2], with[RUNS / 2], with[RUNS / 2] - without[RUNS / 2]);
  }

  private static long millis(List<String> command) throws Exception {
    long start = System.nanoTime();
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    byte[] output = process.getInputStream().readAllBytes();
    if (process.waitFor() != 0) {
      System.err.write(output);
      System.exit(1);
    }
    return (System.nanoTime() - start) / 1_000_000;
  }
}
