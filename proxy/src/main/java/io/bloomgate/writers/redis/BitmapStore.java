package io.bloomgate.writers.redis;

import io.bloomgate.dialect.Scan;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;

/**
 * A textbook Bloom filter in one string, for any Redis. Two 64-bit marks precede the bits. The
 * first is the filter's id, written only at its creation: a write to a lost string creates it again
 * full of zeros, which would read as "absent". The second arrives with the scanned keys. An
 * extended filter's id is even, which leaves the first mark's last bit to announce pending rows.
 */
public final class BitmapStore extends Store {
  public static final int HEADER_BYTES = 16;

  /** A string holds 512 MiB. */
  public static final long MAX_BYTES = (1L << 29) - HEADER_BYTES;

  private static final int UPLOAD_BYTES = 1 << 20;
  private static final int SAMPLE_BYTES = 1 << 16;
  private static final byte[] GET = Command.bytes("GET");
  private static final byte[] SET = Command.bytes("SET");
  private static final byte[] BIT = Command.bytes("u1");
  private static final byte[] WORD = Command.bytes("i64");
  private static final byte[] ZERO = Command.bytes(0);
  private static final byte[] ONE = Command.bytes(1);

  private final long bits;

  public BitmapStore(String directory, Listing listing) {
    super(directory, listing);
    bits = listing.bytes * Byte.SIZE;
  }

  /** Where in the string the key's n-th bit lies. */
  private long offset(long key, int n) {
    long draw = mix((key ^ listing.id) + n * 0x9E3779B97F4A7C15L);
    return HEADER_BYTES * Byte.SIZE + (draw >>> 1) % bits;
  }

  @Override
  public List<Command> creation() {
    return Arrays.asList(allocation(key, 0), renewal());
  }

  private Command allocation(byte[] name, int markOffset) {
    long last = HEADER_BYTES * Byte.SIZE + bits - 1;
    return new Command("BITFIELD", name, SET, WORD, markOffset, listing.id, SET, BIT, last, ZERO);
  }

  private Command marked(String name, int fields) {
    return new Command(name, key, GET, WORD, ZERO)
        .expecting(sent -> hasMark(sent) && sent.list().size() == 1 + fields);
  }

  private boolean hasMark(Command sent) {
    return sent.has(0, listing.id) || sent.has(0, listing.id | 1);
  }

  @Override
  List<Command> announcePendingRows() {
    return Arrays.asList(marked("BITFIELD", 1).with(SET, BIT, Long.SIZE - 1, ONE), renewal());
  }

  @Override
  boolean mayHavePendingRows(Command question) {
    return !question.has(0, listing.id);
  }

  @Override
  public Command addition(long[] keys, int from, int to) {
    Command command = marked("BITFIELD", (to - from) * listing.hashes);
    for (int i = from; i < to; i++) {
      for (int n = 0; n < listing.hashes; n++) {
        command.with(SET, BIT, offset(keys[i], n), ONE);
      }
    }
    return command;
  }

  /** Also renews the expiry: a late write creates a lost string again, which would never expire. */
  @Override
  public void addTo(List<Command> commands, long[] keys, int count) {
    super.addTo(commands, keys, count);
    commands.add(renewal());
  }

  @Override
  public Command question(long[] keys) {
    Command command = marked("BITFIELD_RO", keys.length * listing.hashes);
    for (long asked : keys) {
      for (int n = 0; n < listing.hashes; n++) {
        command.with(GET, BIT, offset(asked, n));
      }
    }
    return command;
  }

  @Override
  public boolean lacksAll(Command question, int keys) {
    for (int i = 0; i < keys; i++) {
      boolean lacks = false;
      for (int n = 0; n < listing.hashes; n++) {
        lacks |= question.has(1 + i * listing.hashes + n, 0);
      }
      if (!lacks) {
        return false;
      }
    }
    return true;
  }

  private long sampledBytes() {
    return Math.min(SAMPLE_BYTES, listing.bytes);
  }

  @Override
  public Command census() {
    return new Command("BITCOUNT", key, HEADER_BYTES, HEADER_BYTES + sampledBytes() - 1);
  }

  @Override
  public long keys(Command census) {
    double fill = Math.min(0.9999, census.number() / (8.0 * (double) sampledBytes()));
    return Math.round(-Math.log1p(-fill) * (double) bits / listing.hashes);
  }

  @Override
  public long sizeInBytes(Command census) {
    return HEADER_BYTES + listing.bytes;
  }

  @Override
  public double falsePositiveRate(long keys) {
    return Math.pow(-Math.expm1(-(double) keys * listing.hashes / (double) bits), listing.hashes);
  }

  /** Sets the bits here, uploads them beside the filter, and merges the two in one step. */
  @Override
  public void load(Link link, Scan scan) throws SQLException {
    byte[] image = new byte[(int) (HEADER_BYTES + listing.bytes)];
    scan.into(
        (keys, count) -> {
          for (int i = 0; i < count; i++) {
            for (int n = 0; n < listing.hashes; n++) {
              long offset = offset(keys[i], n);
              image[(int) (offset >>> 3)] |= (byte) (0x80 >>> (offset & 7));
            }
          }
        });
    // An upload that is evicted half-way loses its mark, and the merged filter then lacks it.
    byte[] upload = Command.bytes(Command.text(key) + ":scan");
    Command expiry = new Command("PEXPIRE", upload, EXPIRY_MILLIS);
    send(link, Link.PATIENT, allocation(upload, Long.SIZE), expiry);
    try {
      for (int from = HEADER_BYTES; from < image.length; from += UPLOAD_BYTES) {
        byte[] part = Arrays.copyOfRange(image, from, Math.min(image.length, from + UPLOAD_BYTES));
        send(link, Link.PATIENT, new Command("SETRANGE", upload, from, part), expiry);
      }
      Command marks =
          new Command("BITFIELD_RO", key, GET, WORD, ZERO, GET, WORD, Long.SIZE)
              .expecting(sent -> hasMark(sent) && sent.has(1, listing.id));
      send(link, Link.PATIENT, new Command("BITOP", "OR", key, key, upload), renewal(), marks);
    } finally {
      link.send(new Command("DEL", upload));
    }
  }
}
