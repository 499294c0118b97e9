package io.bloomgate.report;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The files of any number of processes, read as one. They are streamed, so that a fleet's week
 * needs no more memory than one interval.
 */
public final class Recording {
  private static final int FORMAT = 1;
  private static final String SIGNATURE = "bloomgate-recording\t";
  private static final Pattern HEADER =
      Pattern.compile(SIGNATURE + "(\\d{1,9})(?:\t([^\t\r]*).*)?");
  private static final int LONGEST_HEADER = 200;

  private final Path path;
  private final Map<String, Path> filesById = new LinkedHashMap<>();

  /** Why each file was left out, wholly or in part. */
  private final Map<Path, String> faults = new LinkedHashMap<>();

  private Recording(Path path) {
    this.path = path;
  }

  /** Opens one file, or those in a directory. A bad file among good ones is only a warning. */
  public static Recording open(Path path) throws RecordingException {
    if (!Files.exists(path)) {
      throw new RecordingException(
          path + " does not exist. Give the directory that record.dir names.");
    }
    Recording recording = new Recording(path);
    List<Path> entries = Files.isDirectory(path) ? list(path) : Collections.singletonList(path);
    for (Path entry : entries) {
      recording.admit(entry);
    }
    if (recording.filesById.isEmpty()) {
      throw recording.unusable();
    }
    // Other files may lie beside a recording, so only those named *.rec get a warning.
    recording.faults.keySet().removeIf(file -> !file.toString().endsWith(".rec"));
    return recording;
  }

  private static List<Path> list(Path dir) throws RecordingException {
    try (Stream<Path> entries = Files.list(dir)) {
      return entries.sorted().collect(toList());
    } catch (IOException | UncheckedIOException e) {
      throw new RecordingException(dir + " cannot be listed: " + e);
    }
  }

  private void admit(Path file) throws RecordingException {
    if (!Files.isRegularFile(file)) {
      faults.put(
          file, Files.isDirectory(file) ? "is a directory: name it to read it" : "is no file");
      return;
    }
    try {
      String line = firstLine(file);
      Matcher header = HEADER.matcher(line);
      if (Files.size(file) == 0) {
        faults.put(file, "is empty");
      } else if (!header.lookingAt()) {
        boolean begun = !line.isEmpty() && SIGNATURE.startsWith(line);
        faults.put(file, begun ? "is cut off in its first line" : "is not a Bloomgate recording");
      } else if (Integer.parseInt(header.group(1)) > FORMAT) {
        // Never a mere warning: leaving out the upgraded instances would skew every figure.
        throw new RecordingException(
            file
                + " has the newer format "
                + header.group(1)
                + ", and this release reads up to format "
                + FORMAT
                + ". Use the bloomgate-agent.jar that recorded it.");
      } else {
        admit(file, String.valueOf(header.group(2)));
      }
    } catch (IOException e) {
      faults.put(file, "cannot be read: " + e);
    }
  }

  /** Of two copies of one process's file, the longer is the later. */
  private void admit(Path file, String id) throws IOException {
    Path other = filesById.putIfAbsent(id, file);
    if (other != null) {
      boolean longer = Files.size(file) > Files.size(other);
      Path kept = longer ? file : other;
      filesById.put(id, kept);
      faults.put(longer ? other : file, "is a copy of " + kept + ", and is not counted twice");
    }
  }

  private static String firstLine(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] line = new byte[LONGEST_HEADER];
      int length = 0;
      for (int b = in.read(); b >= 0 && b != '\n' && length < line.length; b = in.read()) {
        line[length++] = (byte) b;
      }
      return new String(line, 0, length, ISO_8859_1);
    }
  }

  /** Reads every whole interval, file by file. */
  void forEach(Consumer<Interval> intervals) throws RecordingException {
    boolean any = false;
    for (Path file : filesById.values()) {
      IntervalReader reader = new IntervalReader();
      try {
        reader.read(file, intervals);
      } catch (IOException | IllegalArgumentException e) {
        throw new RecordingException(file + " cannot be read: " + e + ". Move it away.");
      }
      String fault = reader.fault();
      int whole = reader.wholeIntervals();
      any |= whole > 0;
      if (whole == 0) {
        faults.put(file, fault == null ? "holds no interval" : fault + ", with no whole interval");
      } else if (fault != null) {
        faults.put(file, fault + "; using its " + Units.plural(whole, "whole interval"));
      }
    }
    if (!any) {
      throw unusable();
    }
  }

  private RecordingException unusable() {
    List<String> lines = new ArrayList<>();
    if (Files.isDirectory(path)) {
      lines.add(path + " holds no usable recording.");
    }
    warnings().stream().limit(10).forEach(lines::add);
    lines.add("To make one, set record.dir and run the application.");
    return new RecordingException(String.join("\n", lines));
  }

  /** Names each file that was left out, wholly or in part, so far. */
  List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    faults.forEach((file, fault) -> warnings.add(file + " " + fault + "."));
    return warnings;
  }

  int files() {
    return filesById.size();
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
