package io.bloomgate.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** The text of one interval, in the format that docs/recordings.md describes. */
final class Block {
  private final StringBuilder text = new StringBuilder();
  private final Histogram scratch = Latencies.newHistogram();
  private final ByteBuffer encoded = ByteBuffer.allocate(2 * scratch.getNeededByteBufferCapacity());

  void line(@Nullable Object... fields) {
    fields(fields);
    text.setCharAt(text.length() - 1, '\n');
  }

  /** Adds a line that ends in the interval's count, total and histogram, unless it is empty. */
  void latencies(Latencies latencies, Object... fields) {
    if (!latencies.copyIntervalTo(scratch)) {
      return;
    }
    encoded.clear();
    int length = scratch.encodeIntoCompressedByteBuffer(encoded, Deflater.BEST_COMPRESSION);
    long count = scratch.getTotalCount();
    fields(fields);
    line(
        count,
        Math.round(scratch.getMean() * (double) count),
        Base64.getEncoder().encodeToString(Arrays.copyOf(encoded.array(), length)));
  }

  /** Returns the lines and their checksum, and leaves this block empty. */
  byte[] finish() {
    CRC32 checksum = new CRC32();
    checksum.update(text.toString().getBytes(UTF_8));
    line("end", Long.toHexString(checksum.getValue()));
    byte[] bytes = text.toString().getBytes(UTF_8);
    text.setLength(0);
    return bytes;
  }

  private void fields(@Nullable Object[] fields) {
    for (Object field : fields) {
      String value = field == null ? "" : field.toString();
      for (int i = 0; i < value.length(); i++) {
        char c = value.charAt(i);
        text.append(Character.isISOControl(c) ? ' ' : c);
      }
      text.append('\t');
    }
  }
}
