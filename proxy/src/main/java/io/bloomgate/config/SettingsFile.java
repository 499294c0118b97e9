package io.bloomgate.config;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.jspecify.annotations.Nullable;

/** The text of a settings file, in whichever encoding an editor saved it. */
final class SettingsFile {
  private static final String USUAL_NAME = "bloomgate.properties";
  private static final int LARGEST = 1 << 20;

  final String name;
  final String text;

  /** Whether its name is a path. One on the class path has a URL for a name. */
  final boolean isOnDisk;

  private SettingsFile(String name, boolean isOnDisk, InputStream in)
      throws IOException, SettingsException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    byte[] buffer = new byte[8192];
    for (int count; bytes.size() <= LARGEST && (count = in.read(buffer)) >= 0; ) {
      bytes.write(buffer, 0, count);
    }
    this.name = name;
    this.isOnDisk = isOnDisk;
    this.text = decode(bytes.toByteArray());
    if (bytes.size() > LARGEST || text.indexOf('\0') >= 0) {
      throw new SettingsException(
          name + " is not a settings file: it is binary or over 1 MB. Name a file of key = value.");
    }
  }

  /** Reads the file that the user named. */
  static SettingsFile named(String file) throws SettingsException {
    Path path;
    try {
      path = Paths.get(Entry.unquote(Spelling.trim(file), Key.Form.PATH)).toAbsolutePath();
    } catch (InvalidPathException e) {
      throw unreadable(file, e.getReason());
    }
    if (Files.isDirectory(path)) {
      throw unreadable(path, "it is a directory");
    }
    try (InputStream in = Files.newInputStream(path)) {
      return new SettingsFile(path.toString(), true, in);
    } catch (NoSuchFileException e) {
      throw unreadable(path, "it does not exist");
    } catch (AccessDeniedException e) {
      throw unreadable(path, "permission is denied");
    } catch (IOException e) {
      throw unreadable(path, e.toString());
    }
  }

  /** Looks in a directory, then on the class path. */
  static @Nullable SettingsFile search(Path directory) throws SettingsException {
    Path local = directory.resolve(USUAL_NAME);
    if (Files.exists(local)) {
      return named(local.toString());
    }
    // The agent's own loader does not see the application's class path.
    ClassLoader[] loaders = {
      Thread.currentThread().getContextClassLoader(),
      SettingsFile.class.getClassLoader(),
      ClassLoader.getSystemClassLoader()
    };
    for (ClassLoader loader : loaders) {
      URL resource = loader == null ? null : loader.getResource(USUAL_NAME);
      if (resource != null) {
        try (InputStream in = resource.openStream()) {
          return new SettingsFile(resource.toString(), false, in);
        } catch (IOException e) {
          throw unreadable(resource, e.toString());
        }
      }
    }
    return null;
  }

  private static SettingsException unreadable(Object file, String cause) {
    return new SettingsException(
        "Cannot read the settings file " + file + ": " + cause + ". Check its path and rights.");
  }

  /** A byte-order mark stays in the text, where it counts as a blank. */
  private static String decode(byte[] bytes) {
    if (bytes.length >= 2) {
      // Without a mark, UTF-16 shows in the zero half of the first character.
      if ((bytes[0] == (byte) 0xFF && bytes[1] == (byte) 0xFE) || bytes[1] == 0) {
        return new String(bytes, UTF_16LE);
      }
      if ((bytes[0] == (byte) 0xFE && bytes[1] == (byte) 0xFF) || bytes[0] == 0) {
        return new String(bytes, UTF_16BE);
      }
    }
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException notUtf8) {
      // Latin-1 with curly quotes. A UTF-8 mark may still lead, if two editors had the file.
      String text = new String(bytes, Charset.forName("windows-1252"));
      return text.startsWith("\u00ef\u00bb\u00bf") ? text.substring(3) : text;
    }
  }
}
