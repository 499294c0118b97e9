package io.bloomgate.agent;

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

  /** How drivers name what we wrap, as in {@code JDBC4Connection} and {@code ResultSetImpl}. */
  private static final String[] KINDS = {
    "Connection", "Statement", "ResultSet", "MetaData", "XAResource", "XaResource"
  };

  private static final String[] ENDINGS = {
    "", "Impl", "Wrapper", "Client", "Server", "JDBC", "Proxy"
  };

  private static final String OBJECT = "java/lang/Object";
  private static final String CLASS = "java/lang/Class";

  /** The positions of the methods to look at. The others are copied unparsed. */
  private final BitSet casting;

  /** The added methods' names. A key is the type, after C for a cast or I for an instanceof. */
  private final Map<String, String> methods = new LinkedHashMap<>();

  private String owner = "";
  private int version;
  private int position;
  private boolean isInterface;

  CastWriter(ClassVisitor next, BitSet casting) {
    super(ASM9, next);
    this.casting = casting;
  }

  /**
   * Goes by the name, since the class may not be loaded yet. A needless yes costs a few nanoseconds
   * for each cast.
   */
  static boolean mayBeWrapped(String internalName) {
    if (internalName.startsWith("java")) {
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
        boolean casts = opcode == CHECKCAST;
        if ((casts || opcode == INSTANCEOF) && mayBeWrapped(type)) {
          String key = (casts ? "C" : "I") + type;
          methods.putIfAbsent(key, METHOD + methods.size());
          super.visitMethodInsn(
              INVOKESTATIC, owner, methods.get(key), descriptorOf(casts), isInterface);
          if (!casts) {
            return;
          }
        }
        super.visitTypeInsn(opcode, type);
      }
    };
  }

  private static String descriptorOf(boolean casts) {
    return casts ? "(Ljava/lang/Object;)Ljava/lang/Object;" : "(Ljava/lang/Object;)Z";
  }

  @Override
  public void visitEnd() {
    for (Map.Entry<String, String> method : methods.entrySet()) {
      String key = method.getKey();
      writeMethod(method.getValue(), key.startsWith("C"), key.substring(1));
    }
    super.visitEnd();
  }

  /** It is private, so the class keeps its default serialVersionUID. */
  private void writeMethod(String name, boolean casts, String type) {
    String descriptor = descriptorOf(casts);
    String entry = casts ? "java/util/function/Function" : "java/util/function/Predicate";
    int returns = casts ? ARETURN : IRETURN;
    Label notOurs = new Label();
    MethodVisitor code =
        super.visitMethod(ACC_PRIVATE | ACC_STATIC | ACC_SYNTHETIC, name, descriptor, null, null);
    code.visitCode();
    code.visitVarInsn(ALOAD, 0);
    code.visitTypeInsn(INSTANCEOF, entry);
    code.visitJumpInsn(IFEQ, notOurs);
    code.visitVarInsn(ALOAD, 0);
    get(code, OBJECT, "getClass", CLASS);
    get(code, CLASS, "getName", "java/lang/String");
    code.visitLdcInsn("io.bloomgate.jdbc.");
    code.visitMethodInsn(
        INVOKEVIRTUAL, "java/lang/String", "startsWith", "(Ljava/lang/String;)Z", false);
    code.visitJumpInsn(IFEQ, notOurs);

    code.visitVarInsn(ALOAD, 0);
    code.visitTypeInsn(CHECKCAST, entry);
    // Class files from before Java 5 have no class literals.
    code.visitInsn(ICONST_0);
    code.visitTypeInsn(ANEWARRAY, type);
    get(code, OBJECT, "getClass", CLASS);
    get(code, CLASS, "getComponentType", CLASS);
    code.visitMethodInsn(INVOKEINTERFACE, entry, casts ? "apply" : "test", descriptor, true);
    code.visitInsn(returns);

    code.visitLabel(notOurs);
    if (version >= V1_6) {
      code.visitFrame(F_SAME, 0, null, 0, null);
    }
    code.visitVarInsn(ALOAD, 0);
    if (!casts) {
      code.visitTypeInsn(INSTANCEOF, type);
    }
    code.visitInsn(returns);
    code.visitMaxs(0, 0);
    code.visitEnd();
  }

  private static void get(MethodVisitor code, String type, String getter, String returned) {
    code.visitMethodInsn(INVOKEVIRTUAL, type, getter, "()L" + returned + ";", false);
  }
}
