package io.bloomgate.agent;

import java.util.Arrays;
import java.util.regex.Pattern;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/**
 * Adds the calls to {@link Hooks} to one class, in terms of JDK types only. A method that opens a
 * connection is renamed, and this takes its place:
 *
 * <pre>{@code
 * Object[] call = {declaringClassName, methodName, this, url, info};
 * Function exit = hooks.apply(call);
 * Object opened;
 * try {
 *   opened = connect$bloomgate((String) call[3], (Properties) call[4]);
 * } catch (Throwable failure) {
 *   opened = exit.apply(failure); // A second try may have succeeded.
 *   if (opened == null) throw failure;
 *   return (Connection) opened;
 * }
 * return (Connection) exit.apply(opened);
 * }</pre>
 *
 * <p>The driver's own code is untouched, so no stack frames need recomputing, and the hooks run
 * outside the monitor of a synchronized method. Byte Buddy's {@code Advice} would be shorter, but
 * adds far more to the application's start-up than the ASM inside Byte Buddy does.
 */
final class HookWriter extends ClassVisitor implements Opcodes {
  static final String CONNECT = "(Ljava/lang/String;Ljava/util/Properties;)Ljava/sql/Connection;";

  private static final Pattern DATA_SOURCE_METHOD =
      Pattern.compile(
          "get(Pooled|XA)?Connection\\((Ljava/lang/String;Ljava/lang/String;)?\\)"
              + "Ljavax?/sql/(Pooled|XA)?Connection;");
  private static final String FUNCTION = "java/util/function/Function";
  private static final String OBJECT = "java/lang/Object";

  private final String className;
  private final String internalName;
  private final Vendor vendor;
  private boolean hasFrames;
  private boolean isInterface;
  private boolean changed;

  HookWriter(ClassVisitor writer, String className) {
    super(ASM9, writer);
    this.className = className;
    this.internalName = className.replace('.', '/');
    this.vendor = Vendor.of(className);
  }

  boolean changedAnything() {
    return changed;
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    hasFrames = (version & 0xFFFF) >= V1_6;
    isInterface = (access & ACC_INTERFACE) != 0;
    super.visit(version, access, name, signature, parent, interfaces);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    if (isInterface || (access & (ACC_STATIC | ACC_ABSTRACT | ACC_NATIVE)) != 0) {
      return super.visitMethod(access, name, descriptor, signature, exceptions);
    }
    if ((access & ACC_PUBLIC) != 0 && opens(name, descriptor)) {
      changed = true;
      String renamed = name + "$bloomgate";
      writeReplacement(
          super.visitMethod(access & ~ACC_SYNCHRONIZED, name, descriptor, signature, exceptions),
          name,
          renamed,
          descriptor);
      int hidden = ACC_PRIVATE | ACC_SYNTHETIC | (access & ACC_SYNCHRONIZED);
      return super.visitMethod(hidden, renamed, descriptor, signature, exceptions);
    }
    MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
    if (!startsSession(name, descriptor)) {
      return method;
    }
    changed = true;
    return new MethodVisitor(ASM9, method) {
      @Override
      public void visitCode() {
        super.visitCode();
        loadHooks(method);
        loadCall(method, name, null);
        apply(method);
        method.visitInsn(POP);
      }
    };
  }

  private boolean opens(String name, String descriptor) {
    return (name.equals("connect") && descriptor.equals(CONNECT))
        || (vendor.isDataSource(className)
            && DATA_SOURCE_METHOD.matcher(name + descriptor).matches());
  }

  /** H2's constructors that take no URL make another view of a session that exists already. */
  private boolean startsSession(String name, String descriptor) {
    return name.equals("<init>")
        && vendor.isPhysicalConnection(className)
        && !descriptor.startsWith("()")
        && !descriptor.startsWith("(Lorg/h2/jdbc/")
        && !descriptor.startsWith("(Lorg/h2/engine/Session");
  }

  private void writeReplacement(
      MethodVisitor code, String name, String renamed, String descriptor) {
    Type[] parameters = Type.getArgumentTypes(descriptor);
    int call = parameters.length + 1;
    int exit = call + 1;
    Label start = new Label();
    Label end = new Label();
    Label failed = new Label();

    code.visitCode();
    code.visitTryCatchBlock(start, end, failed, null);
    loadHooks(code);
    loadCall(code, name, parameters);
    code.visitInsn(DUP);
    code.visitVarInsn(ASTORE, call);
    apply(code);
    code.visitTypeInsn(CHECKCAST, FUNCTION);
    code.visitVarInsn(ASTORE, exit);

    code.visitVarInsn(ALOAD, exit);
    code.visitLabel(start);
    code.visitVarInsn(ALOAD, 0);
    for (int i = 0; i < parameters.length; i++) {
      code.visitVarInsn(ALOAD, call);
      code.visitIntInsn(BIPUSH, Call.FIRST_ARGUMENT + i);
      code.visitInsn(AALOAD);
      code.visitTypeInsn(CHECKCAST, parameters[i].getInternalName());
    }
    code.visitMethodInsn(INVOKESPECIAL, internalName, renamed, descriptor, false);
    code.visitLabel(end);
    apply(code);
    code.visitTypeInsn(CHECKCAST, Type.getReturnType(descriptor).getInternalName());
    code.visitInsn(ARETURN);

    code.visitLabel(failed);
    if (hasFrames) {
      Object[] locals = new Object[exit + 1];
      Arrays.fill(locals, TOP);
      locals[exit] = FUNCTION;
      code.visitFrame(F_FULL, locals.length, locals, 1, new Object[] {"java/lang/Throwable"});
    }
    Label rethrow = new Label();
    code.visitInsn(DUP);
    code.visitVarInsn(ALOAD, exit);
    code.visitInsn(SWAP);
    apply(code);
    code.visitInsn(DUP);
    code.visitJumpInsn(IFNULL, rethrow);
    code.visitTypeInsn(CHECKCAST, Type.getReturnType(descriptor).getInternalName());
    code.visitInsn(ARETURN);

    code.visitLabel(rethrow);
    if (hasFrames) {
      code.visitFrame(F_FULL, 0, new Object[0], 2, new Object[] {"java/lang/Throwable", OBJECT});
    }
    code.visitInsn(POP);
    code.visitInsn(ATHROW);
    code.visitMaxs(0, 0);
    code.visitEnd();
  }

  /** Pushes {@code Premain.hooks}. */
  private static void loadHooks(MethodVisitor code) {
    String loader = "java/lang/ClassLoader";
    String field = "java/lang/reflect/Field";
    String byName = "(Ljava/lang/String;)L";
    code.visitMethodInsn(INVOKESTATIC, loader, "getSystemClassLoader", "()L" + loader + ";", false);
    code.visitLdcInsn("io.bloomgate.agent.Premain");
    code.visitMethodInsn(INVOKEVIRTUAL, loader, "loadClass", byName + "java/lang/Class;", false);
    code.visitLdcInsn("hooks");
    code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/Class", "getField", byName + field + ";", false);
    code.visitInsn(ACONST_NULL);
    code.visitMethodInsn(INVOKEVIRTUAL, field, "get", "(L" + OBJECT + ";)L" + OBJECT + ";", false);
    code.visitTypeInsn(CHECKCAST, FUNCTION);
  }

  /** Pushes the array that describes a call; for a constructor, without receiver and arguments. */
  private void loadCall(MethodVisitor code, String name, Type @Nullable [] parameters) {
    int length = parameters == null ? Call.RECEIVER : Call.FIRST_ARGUMENT + parameters.length;
    code.visitIntInsn(BIPUSH, length);
    code.visitTypeInsn(ANEWARRAY, OBJECT);
    for (int i = 0; i < length; i++) {
      code.visitInsn(DUP);
      code.visitIntInsn(BIPUSH, i);
      if (i < Call.RECEIVER) {
        code.visitLdcInsn(i == Call.CLASS ? className : name);
      } else {
        code.visitVarInsn(ALOAD, i - Call.RECEIVER);
      }
      code.visitInsn(AASTORE);
    }
  }

  private static void apply(MethodVisitor code) {
    code.visitMethodInsn(
        INVOKEINTERFACE, FUNCTION, "apply", "(L" + OBJECT + ";)L" + OBJECT + ";", true);
  }
}
