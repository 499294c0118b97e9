package io.bloomgate.config;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows {@code mode} while the settings file changes. It reads the file anew by its name and
 * compares the text: Kubernetes swaps a symbolic link further up the path, for which the file
 * itself gets no event.
 */
public final class ModeWatch {
  /** Checks all the settings with this text for their file, and returns their mode. */
  interface Reader {
    Mode modeWith(SettingsFile file) throws SettingsException;
  }

  private static final long LEAST_PAUSE = MILLISECONDS.toNanos(500);

  private final @Nullable String path;
  private final Reader reader;
  private volatile Mode mode;
  private long lastPoll = System.nanoTime() - LEAST_PAUSE;

  // Each is the file's text, or why it could not be read.
  private String seen;
  private String judged;

  ModeWatch(@Nullable SettingsFile file, Mode mode, Reader reader) {
    this.path = file != null && file.isOnDisk ? file.name : null;
    this.reader = reader;
    this.mode = mode;
    seen = file == null ? "" : file.text;
    judged = seen;
  }

  Mode mode() {
    return mode;
  }

  /** Reads the file if it is due. Each change is told once, to one of the two logs. */
  public synchronized void poll(Consumer<String> info, Consumer<String> warning) {
    long now = System.nanoTime();
    if (path == null || now - lastPoll < LEAST_PAUSE) {
      return;
    }
    lastPoll = now;
    SettingsFile file = null;
    try {
      file = SettingsFile.named(path);
      if (hasSettledOn(file.text)) {
        info.accept(adopt(file));
      }
    } catch (SettingsException e) {
      if (file != null || hasSettledOn(String.valueOf(e.getMessage()))) {
        warning.accept(e.getMessage() + " Nothing changes, and mode stays " + modeName() + ".");
      }
    }
  }

  /**
   * A half-written file may lack its {@code mode = off}, so a text counts when it is read twice.
   */
  private boolean hasSettledOn(String text) {
    boolean settled = text.equals(seen) && !text.equals(judged);
    seen = text;
    judged = settled ? text : judged;
    return settled;
  }

  private String adopt(SettingsFile file) throws SettingsException {
    if (Arrays.stream(file.text.split("\\R"))
        .map(Spelling::trim)
        .allMatch(line -> line.matches("([#!].*)?"))) {
      throw new SettingsException(path + " is empty. Put its settings back.");
    }
    Mode before = mode;
    mode = reader.modeWith(file);
    return mode != before
        ? path + " has changed, and mode is now " + modeName()
        : path
            + " has changed, and mode stays "
            + modeName()
            + "; other settings need a restart, and a variable or property overrides the file";
  }

  private String modeName() {
    return Spelling.of(mode);
  }
}
