package io.bloomgate.agent;

import io.bloomgate.Gateway;
import io.bloomgate.runtime.Log;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * Picks the few classes that need hooks out of all that the application loads. It reads only their
 * names and constant pools, and never loads a class to learn a supertype.
 */
final class DriverTransformer implements ClassFileTransformer {
  private static final int UTF8 = 1;
  private static final int CLASS = 7;
  private static final int MAJOR_VERSION = 7;

  private final ClassLoader own = DriverTransformer.class.getClassLoader();
  private final ConcreteCasts casts;

  DriverTransformer(ConcreteCasts casts) {
    this.casts = casts;
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String internalName,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    // The JDK's classes come first: anything more here could need the very class being loaded.
    if (internalName == null
        || loader == own
        || internalName.startsWith("java")
        || internalName.startsWith("jdk/")
        || internalName.startsWith("sun/")
        || internalName.startsWith("com/sun/")
        || internalName.startsWith("io/bloomgate/Bloom")
        || internalName.startsWith("io/bloomgate/jdbc/")) {
      return null;
    }
    String name = internalName.replace('/', '.');
    Vendor vendor = Vendor.of(name);
    boolean needsHooks = vendor.isDataSource(name) || vendor.isPhysicalConnection(name);
    try {
      ClassReader reader = read(bytes);
      needsHooks |= scanConstants(reader, name);
      return needsHooks ? rewrite(reader, name, bytes) : null;
    } catch (RuntimeException | LinkageError e) {
      // The JVM would swallow this and load the class as it is, and its writes would go unseen.
      if (needsHooks || vendor != Vendor.OTHER) {
        Gateway.unwatched(
            name
                + " could not be instrumented ("
                + Log.describe(e)
                + "); use the jdbc:bloom: URL prefix instead of the agent");
      }
      return null;
    }
  }

  /** ASM refuses versions newer than itself, though a new Java seldom changes the format. */
  private static ClassReader read(byte[] bytes) {
    if ((bytes[MAJOR_VERSION] & 0xFF) <= Opcodes.V25) {
      return new ClassReader(bytes);
    }
    byte[] older = bytes.clone();
    older[MAJOR_VERSION] = Opcodes.V25;
    return new ClassReader(older);
  }

  /** Notes the classes that this one names, and says whether it may declare Driver.connect. */
  private boolean scanConstants(ClassReader reader, String name) {
    char[] buffer = new char[reader.getMaxStringLength()];
    boolean mentionsConnect = false;
    for (int i = 1; i < reader.getItemCount(); i++) {
      int offset = reader.getItem(i);
      int tag = offset == 0 ? 0 : reader.readByte(offset - 1);
      if (tag == CLASS) {
        casts.note(name, reader.readUTF8(offset, buffer));
      } else if (tag == UTF8) {
        mentionsConnect |= spells(reader, offset, HookWriter.CONNECT);
      }
    }
    return mentionsConnect;
  }

  private static boolean spells(ClassReader reader, int offset, String text) {
    if (reader.readUnsignedShort(offset) != text.length()) {
      return false;
    }
    for (int i = 0; i < text.length(); i++) {
      if (reader.readByte(offset + 2 + i) != text.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  private static byte @Nullable [] rewrite(ClassReader reader, String name, byte[] original) {
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    HookWriter hooks = new HookWriter(writer, name);
    reader.accept(hooks, 0);
    if (!hooks.changedAnything()) {
      return null;
    }
    byte[] rewritten = writer.toByteArray();
    rewritten[MAJOR_VERSION] = original[MAJOR_VERSION];
    return rewritten;
  }
}
