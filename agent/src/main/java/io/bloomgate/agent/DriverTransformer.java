package io.bloomgate.agent;

import io.bloomgate.Gateway;
import io.bloomgate.runtime.Log;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.BitSet;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * Picks the few classes that need hooks, or that cast to a driver's class, out of all that the
 * application loads. It reads only their own bytes, and never loads a class to learn a supertype.
 */
final class DriverTransformer implements ClassFileTransformer {
  private static final int UTF8 = 1;
  private static final int CLASS = 7;
  private static final int MAJOR_VERSION = 7;

  private final ClassLoader own = DriverTransformer.class.getClassLoader();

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
        || internalName.startsWith("java/")
        || internalName.startsWith("javax/")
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
      BitSet types = new BitSet();
      needsHooks |= scanConstants(reader, internalName, types);
      BitSet casting = types.isEmpty() ? types : methodsThatCast(reader, bytes, types);
      if (!types.isEmpty() && internalName.startsWith(CastWriter.C3P0_PROXIES)) {
        casting.set(0, 1 << 16);
      }
      return needsHooks || !casting.isEmpty() ? rewrite(reader, name, bytes, casting) : null;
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

  /**
   * Collects the constants that may name a driver's class, and says whether this one may declare
   * Driver.connect.
   */
  private static boolean scanConstants(ClassReader reader, String internalName, BitSet types) {
    char[] buffer = new char[reader.getMaxStringLength()];
    boolean mentionsConnect = false;
    for (int i = 1; i < reader.getItemCount(); i++) {
      int offset = reader.getItem(i);
      int tag = offset == 0 ? 0 : reader.readByte(offset - 1);
      if (tag == CLASS) {
        if (CastWriter.concerns(internalName, reader.readUTF8(offset, buffer))) {
          types.set(i);
        }
      } else if (tag == UTF8) {
        if (spells(reader, offset, CastWriter.FIRST_METHOD)) {
          // Another agent is redefining the class from our own output.
          types.clear();
          return false;
        }
        mentionsConnect |= spells(reader, offset, HookWriter.CONNECT);
      }
    }
    return mentionsConnect;
  }

  /**
   * The positions of the methods that may cast to one of these constants. Looking for the
   * instruction's bytes is far quicker than parsing, which only these methods then need.
   */
  private static BitSet methodsThatCast(ClassReader reader, byte[] bytes, BitSet types) {
    int at = reader.header + 8 + 2 * reader.readUnsignedShort(reader.header + 6);
    int fields = reader.readUnsignedShort(at);
    at += 2;
    for (int i = 0; i < fields; i++) {
      at = endOfMember(reader, at);
    }
    int methods = reader.readUnsignedShort(at);
    at += 2;
    BitSet casting = new BitSet();
    for (int i = 0; i < methods; i++) {
      for (int end = endOfMember(reader, at); at < end; at++) {
        if ((bytes[at] == (byte) Opcodes.CHECKCAST || bytes[at] == (byte) Opcodes.INSTANCEOF)
            && types.get(reader.readUnsignedShort(at + 1))) {
          casting.set(i);
        }
      }
    }
    return casting;
  }

  private static int endOfMember(ClassReader reader, int start) {
    int at = start + 8;
    for (int attributes = reader.readUnsignedShort(start + 6); attributes > 0; attributes--) {
      at += 6 + reader.readInt(at + 2);
    }
    return at;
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

  private static byte @Nullable [] rewrite(
      ClassReader reader, String name, byte[] original, BitSet casting) {
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    HookWriter hooks = new HookWriter(writer, name);
    reader.accept(casting.isEmpty() ? hooks : new CastWriter(hooks, casting), 0);
    if (!hooks.changedAnything() && casting.isEmpty()) {
      return null;
    }
    byte[] rewritten = writer.toByteArray();
    rewritten[MAJOR_VERSION] = original[MAJOR_VERSION];
    return rewritten;
  }
}
