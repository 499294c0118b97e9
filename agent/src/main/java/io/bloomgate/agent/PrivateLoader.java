package io.bloomgate.agent;

import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.Enumeration;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.jspecify.annotations.Nullable;

/**
 * Loads Bloomgate and its libraries from a folder inside the agent's jar, where the application's
 * class loader does not look. It delegates only to the JDK, so neither side sees the other's
 * versions of a library.
 */
final class PrivateLoader extends ClassLoader {
  private static final String FOLDER = "BLOOMGATE-INF/";

  static {
    registerAsParallelCapable();
  }

  private final JarFile jar;
  private final ProtectionDomain domain;

  private PrivateLoader(ClassLoader parent, JarFile jar, ProtectionDomain domain) {
    super(parent);
    this.jar = jar;
    this.domain = domain;
  }

  static ClassLoader open() throws IOException {
    ClassLoader platform = getSystemClassLoader();
    while (platform.getParent() != null) {
      platform = platform.getParent();
    }
    ProtectionDomain domain = PrivateLoader.class.getProtectionDomain();
    try {
      File file = new File(domain.getCodeSource().getLocation().toURI());
      return new PrivateLoader(platform, new JarFile(file, false), domain);
    } catch (URISyntaxException e) {
      throw new IOException("cannot locate the agent's jar", e);
    }
  }

  /** Looks here first, since Java 8's extension folder may hold the same libraries. */
  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    ZipEntry entry = jar.getEntry(FOLDER + name.replace('.', '/') + ".class");
    if (entry == null) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      try (DataInputStream in = new DataInputStream(jar.getInputStream(entry))) {
        byte[] bytes = new byte[(int) entry.getSize()];
        in.readFully(bytes);
        return defineClass(name, bytes, 0, bytes.length, domain);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }

  @Override
  protected @Nullable URL findResource(String name) {
    if (jar.getEntry(FOLDER + name) == null) {
      return null;
    }
    try {
      String path = new URI(null, null, "/" + FOLDER + name, null).toASCIIString();
      return URI.create("jar:" + new File(jar.getName()).toURI() + "!" + path).toURL();
    } catch (URISyntaxException | MalformedURLException e) {
      return null;
    }
  }

  @Override
  protected Enumeration<URL> findResources(String name) {
    URL url = findResource(name);
    return url == null
        ? Collections.emptyEnumeration()
        : Collections.enumeration(Collections.singleton(url));
  }
}
