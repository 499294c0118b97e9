package io.bloomgate.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One process's file: sealed intervals, then the open one, which each save overwrites. So intervals
 * can be long, to keep the file small, while a killed process loses only what it had not saved.
 */
final class RecordingFile implements Closeable {
  private static final String SIGNATURE = "bloomgate-recording\t1\t";

  // Not a FileChannel: an interrupt of the thread that calls close would lose the last save.
  private final RandomAccessFile file;
  private long sealed;
  private long length;

  private RecordingFile(RandomAccessFile file) {
    this.file = file;
  }

  static RecordingFile create(Path dir, Instant start) throws IOException {
    if (!Files.isDirectory(dir)) {
      Files.createDirectories(dir);
    }
    String id =
        start.truncatedTo(ChronoUnit.SECONDS).toString().replace("-", "").replace(":", "")
            + "-"
            + Long.toHexString(ThreadLocalRandom.current().nextLong());
    Path path = Files.createFile(dir.resolve("bloomgate-" + id + ".rec"));
    RecordingFile created = new RecordingFile(new RandomAccessFile(path.toFile(), "rw"));
    try {
      created.save((SIGNATURE + id + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      created.close();
      Files.delete(path);
      throw e;
    }
    created.seal();
    return created;
  }

  /** Replaces the open interval. */
  void save(byte[] block) throws IOException {
    int overlap = (int) Math.min(block.length, length - sealed);
    // Grow first, so that a full disk leaves the previous save whole.
    try {
      file.seek(sealed + overlap);
      file.write(block, overlap, block.length - overlap);
    } catch (IOException e) {
      file.setLength(length);
      throw e;
    }
    file.seek(sealed);
    file.write(block, 0, overlap);
    length = sealed + block.length;
    file.setLength(length);
  }

  /** Keeps the last save for good. */
  void seal() {
    sealed = length;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
