package io.bloomgate.cli;

import static io.bloomgate.report.Units.count;

import com.google.gson.JsonObject;
import io.bloomgate.filter.Sizing;
import io.bloomgate.report.Text;
import io.bloomgate.report.Units;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "size",
    header = "Works out the memory that a filter needs.",
    customSynopsis = "java -jar bloomgate-agent.jar size [OPTIONS] --keys=COUNT",
    sortOptions = false)
final class SizeCommand implements Callable<Integer> {
  // Within these, every count of bits fits a long.
  private static final long MOST_KEYS = 1_000_000_000_000L;
  private static final long LONGEST_KEY = 100_000;

  @Option(
      names = "--keys",
      required = true,
      paramLabel = "COUNT",
      converter = Numbers.Count.class,
      description = "The number of keys: 100M, 100,000,000 or 1e8.")
  long keys;

  @Option(
      names = "--false-positive-rate",
      paramLabel = "SHARE",
      converter = Numbers.FalsePositiveRate.class,
      description = "0.01 or 1%%, which is the default.")
  double rate = 0.01;

  @Option(
      names = "--key-length",
      paramLabel = "COUNT",
      converter = Numbers.Count.class,
      description = "Characters in a key, for the hash set alone. Default: ${DEFAULT-VALUE}.")
  long keyLength = 24;

  @Mixin Output output = new Output();

  @Override
  public Integer call() {
    if (keys < 1 || keys > MOST_KEYS) {
      throw output.wrongCall("--keys must be from 1 to " + count(MOST_KEYS) + ".");
    }
    if (keyLength < 1 || keyLength > LONGEST_KEY) {
      throw output.wrongCall("--key-length must be from 1 to " + count(LONGEST_KEY) + ".");
    }
    Sizing sizing = Sizing.of(keys, rate);
    output.print(() -> text(sizing), () -> json(sizing));
    return Main.SUCCESS;
  }

  /**
   * A {@code HashSet<String>} of Latin-1 keys with compressed references: for each key a 32-byte
   * node, a 24-byte string and its array, and a table of 4-byte slots at most three quarters full.
   */
  private long hashSetBytes() {
    long array = (16 + keyLength + 7) / 8 * 8;
    long slots = Math.max(16, Long.highestOneBit((keys * 4 + 2) / 3 * 2 - 1));
    return keys * (32 + 24 + array) + 4 * slots;
  }

  private String text(Sizing sizing) {
    List<String[]> rows = new ArrayList<>();
    rows.add(new String[] {"", "memory", "bits", "bits a key", "hashes"});
    rows.add(row("textbook", sizing.textbookBits(), count(sizing.textbookHashes())));
    rows.add(row("as built", sizing.bits(), count(sizing.hashes())));
    rows.add(row("counting", sizing.countingBytes() * Byte.SIZE, count(sizing.hashes())));
    rows.add(row("hash set", hashSetBytes() * Byte.SIZE, "-"));
    Text text = new Text();
    text.line(Units.plural(keys, "key") + " at a false-positive rate of " + Units.percent(rate));
    text.line("");
    text.table("lrrrr", rows);
    text.line("");
    text.paragraph(
        "",
        "As built, a lookup touches one cache line, which takes more bits than the textbook's"
            + " layout. A rebuild holds two filters for a while. The hash set is an estimate for a"
            + " HashSet<String> of keys with "
            + Units.plural(keyLength, "character")
            + ".");
    return text.toString();
  }

  private String[] row(String name, long bits, String hashes) {
    return new String[] {
      name, Units.bytes((bits + 7) / 8), count(bits), Units.digits(bits / (double) keys), hashes
    };
  }

  private JsonObject json(Sizing sizing) {
    JsonObject json = new JsonObject();
    json.addProperty("keys", keys);
    json.addProperty("falsePositiveRate", rate);
    json.add("textbook", filter(sizing.textbookBits(), sizing.textbookHashes()));
    json.add("asBuilt", filter(sizing.bits(), sizing.hashes()));
    json.add("counting", filter(sizing.countingBytes() * Byte.SIZE, sizing.hashes()));
    JsonObject hashSet = new JsonObject();
    hashSet.addProperty("keyLength", keyLength);
    hashSet.addProperty("bytes", hashSetBytes());
    json.add("hashSet", hashSet);
    return json;
  }

  private static JsonObject filter(long bits, int hashes) {
    JsonObject json = new JsonObject();
    json.addProperty("bits", bits);
    json.addProperty("hashes", hashes);
    json.addProperty("bytes", (bits + 7) / 8);
    return json;
  }
}
