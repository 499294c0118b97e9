package io.bloomgate.agent;

import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;

/**
 * Keeps one class's casts to a driver's classes working, though it now gets wrappers. {@code
 * (PgConnection) c} becomes {@code (PgConnection) cast$bloomgate$0(c)}:
 *
 * <pre>{@code
 * private static Object cast$bloomgate$0(Object o) {
 *   return o instanceof Function && o.getClass().getName().startsWith("io.bloomgate.jdbc.")
 *       ? ((Function) o).apply(PgConnection.class)
 *       : o;
 * }
 * }</pre>
 *
 * <p>An {@code instanceof} becomes a like call of {@code Predicate.test}. The wrappers' side is
 * {@code Castable}. The class's own methods get no new branch, so their stack frames stay valid.
 */
final class CastWriter extends ClassVisitor implements Opcodes {
  private static final String METHOD = "cast$bloomgate$";
  static final String FIRST_METHOD = "cast$bloomgate$0";

  /** Their {@code unwrap} goes by the {@code getClass()} of what they wrap, and never asks it. */
  static final String C3P0_PROXIES = "com/mchange/v2/c3p0/impl/NewProxy";

  private static final String C3P0_CHECK = "isWrapperForInner";

  /** What is rewritten, and the JDK's interface through which a wrapper replies to it. */
  private enum Use {
    CAST("java/util/function/Function", "apply", "(Ljava/lang/Object;)Ljava/lang/Object;"),
    INSTANCE_OF("java/util/function/Predicate", "test", "(Ljava/lang/Object;)Z"),
    GET_CLASS("java/util/function/Supplier", "get", "(Ljava/lang/Object;)Ljava/lang/Object;");

    final String entry;
    final String method;

    /** Of the added method. */
    final String descriptor;

    Use(String entry, String method, String descriptor) {
      this.entry = entry;
      this.method = method;
      this.descriptor = descriptor;
    }
  }

  /** How drivers name what we wrap, as in {@code JDBC4Connection} and {@code ResultSetImpl}. */
  private static final String[] KINDS = {
    "Connection", "Statement", "ResultSet", "MetaData", "XAResource", "XaResource"
  };

  private static final String[] ENDINGS = {
    "", "Impl", "Wrapper", "Client", "Server", "JDBC", "Proxy"
  };

  private static final String[] DRIVER_WORDS = {"jdbc", "sql", "db", "derby"};

  private static final String OBJECT = "java/lang/Object";
  private static final String CLASS = "java/lang/Class";

  /** The positions of the methods to look at. The others are copied unparsed. */
  private final BitSet casting;

  /** The added methods' names, by their use and type. */
  private final Map<Map.Entry<Use, String>, String> methods = new LinkedHashMap<>();

  private String owner = "";
  private int version;
  private int position;
  private boolean isInterface;

  CastWriter(ClassVisitor next, BitSet casting) {
    super(ASM9, next);
    this.casting = casting;
  }

  /**
   * A library's casts to its own classes are left alone, unless its packages are named like a
   * driver's.
   */
  static boolean concerns(String caster, String type) {
    if (!mayBeWrapped(type)) {
      return false;
    }
    String name = type.replace('/', '.');
    return Vendor.of(name) != Vendor.OTHER
        || caster.startsWith(C3P0_PROXIES)
        || isInDriversPackage(type)
        || !Vendor.library(name).equals(Vendor.library(caster.replace('/', '.')));
  }

  private static boolean isInDriversPackage(String type) {
    String itsPackage = type.substring(0, type.lastIndexOf('/') + 1);
    for (String word : DRIVER_WORDS) {
      if (itsPackage.contains(word)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Goes by the name, since the class may not be loaded yet. A needless yes costs a few nanoseconds
   * for each cast.
   */
  static boolean mayBeWrapped(String internalName) {
    if (internalName.startsWith("java/") || internalName.startsWith("javax/")) {
      return false;
    }
    int end = internalName.length();
    while (end > 0 && Character.isDigit(internalName.charAt(end - 1))) {
      end--;
    }
    for (String ending : ENDINGS) {
      int start = end - ending.length();
      if (internalName.startsWith(ending, start)) {
        for (String kind : KINDS) {
          if (internalName.startsWith(kind, start - kind.length())) {
            return true;
          }
        }
      }
    }
    return internalName.contains("DatabaseMetaData")
        || (internalName.startsWith("org/mariadb/jdbc/") && internalName.endsWith("Result"));
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    this.owner = name;
    this.version = version & 0xFFFF;
    this.isInterface = (access & ACC_INTERFACE) != 0;
    super.visit(version, access, name, signature, parent, interfaces);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
    // Before Java 8, an interface may have no static method.
    if (!casting.get(position++) || (isInterface && version < V1_8)) {
      return method;
    }
    return new MethodVisitor(ASM9, method) {
      @Override
      public void visitTypeInsn(int opcode, String type) {
        if (opcode == INSTANCEOF && concerns(owner, type)) {
          callAdded(Use.INSTANCE_OF, type);
          return;
        }
        if (opcode == CHECKCAST && concerns(owner, type)) {
          callAdded(Use.CAST, type);
        }
        super.visitTypeInsn(opcode, type);
      }

      @Override
      public void visitMethodInsn(
          int opcode, String type, String called, String signed, boolean ofInterface) {
        if (called.equals("getClass")
            && name.equals(C3P0_CHECK)
            && owner.startsWith(C3P0_PROXIES)) {
          callAdded(Use.GET_CLASS, CLASS);
          super.visitTypeInsn(CHECKCAST, CLASS);
        } else {
          super.visitMethodInsn(opcode, type, called, signed, ofInterface);
        }
      }

      private void callAdded(Use use, String type) {
        Map.Entry<Use, String> key = new SimpleImmutableEntry<>(use, type);
        methods.putIfAbsent(key, METHOD + methods.size());
        super.visitMethodInsn(INVOKESTATIC, owner, methods.get(key), use.descriptor, isInterface);
      }
    };
  }

  @Override
  public void visitEnd() {
    for (Map.Entry<Map.Entry<Use, String>, String> method : methods.entrySet()) {
      writeMethod(method.getValue(), method.getKey().getKey(), method.getKey().getValue());
    }
    super.visitEnd();
  }

  /** It is private, so the class keeps its default serialVersionUID. */
  private void writeMethod(String name, Use use, String type) {
    int returns = use == Use.INSTANCE_OF ? IRETURN : ARETURN;
    Label notOurs = new Label();
    MethodVisitor code =
        super.visitMethod(
            ACC_PRIVATE | ACC_STATIC | ACC_SYNTHETIC, name, use.descriptor, null, null);
    code.visitCode();
    code.visitVarInsn(ALOAD, 0);
    code.visitTypeInsn(INSTANCEOF, use.entry);
    code.visitJumpInsn(IFEQ, notOurs);
    code.visitVarInsn(ALOAD, 0);
    get(code, OBJECT, "getClass", CLASS);
    get(code, CLASS, "getName", "java/lang/String");
    code.visitLdcInsn("io.bloomgate.jdbc.");
    code.visitMethodInsn(
        INVOKEVIRTUAL, "java/lang/String", "startsWith", "(Ljava/lang/String;)Z", false);
    code.visitJumpInsn(IFEQ, notOurs);

    code.visitVarInsn(ALOAD, 0);
    code.visitTypeInsn(CHECKCAST, use.entry);
    if (use == Use.GET_CLASS) {
      code.visitMethodInsn(INVOKEINTERFACE, use.entry, use.method, "()Ljava/lang/Object;", true);
    } else {
      // Class files from before Java 5 have no class literals.
      code.visitInsn(ICONST_0);
      code.visitTypeInsn(ANEWARRAY, type);
      get(code, OBJECT, "getClass", CLASS);
      get(code, CLASS, "getComponentType", CLASS);
      code.visitMethodInsn(INVOKEINTERFACE, use.entry, use.method, use.descriptor, true);
    }
    code.visitInsn(returns);

    code.visitLabel(notOurs);
    if (version >= V1_6) {
      code.visitFrame(F_SAME, 0, null, 0, null);
    }
    code.visitVarInsn(ALOAD, 0);
    if (use == Use.INSTANCE_OF) {
      code.visitTypeInsn(INSTANCEOF, type);
    } else if (use == Use.GET_CLASS) {
      get(code, OBJECT, "getClass", CLASS);
    }
    code.visitInsn(returns);
    code.visitMaxs(0, 0);
    code.visitEnd();
  }

  private static void get(MethodVisitor code, String type, String getter, String returned) {
    code.visitMethodInsn(INVOKEVIRTUAL, type, getter, "()L" + returned + ";", false);
  }
}
