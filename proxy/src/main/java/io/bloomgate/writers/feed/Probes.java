package io.bloomgate.writers.feed;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.LongConsumer;

/** Matches the probes of one stream with its progress. Either may come first. */
public final class Probes {
  /**
   * A stream this far behind is given up: it makes the server keep its log, and a scan is quicker.
   */
  private static final long HOPELESS = MINUTES.toNanos(5);

  private static final class Probe {
    final long sentAt;
    final long mark;

    Probe(long sentAt, long mark) {
      this.sentAt = sentAt;
      this.mark = mark;
    }
  }

  private final Queue<Probe> pending = new ArrayDeque<>();
  private final LongConsumer onProven;
  private long position;

  public Probes(LongConsumer onProven) {
    this.onProven = onProven;
  }

  /**
   * Notes a mark that the stream has yet to reach.
   *
   * @param sentAt a time before the server was asked for the mark
   */
  public void sent(long sentAt, long mark) throws Gap {
    synchronized (this) {
      pending.add(new Probe(sentAt, mark));
      if (sentAt - pending.element().sentAt > HOPELESS) {
        throw new Gap("the change log was five minutes behind");
      }
    }
    reached(0);
  }

  /** All that the log holds up to this mark has been acted on. */
  public void reached(long mark) {
    Probe last = null;
    synchronized (this) {
      position = Math.max(position, mark);
      while (!pending.isEmpty() && pending.element().mark <= position) {
        last = pending.remove();
      }
    }
    if (last != null) {
      onProven.accept(last.sentAt);
    }
  }

  public synchronized long position() {
    return position;
  }
}
