package io.bloomgate.jdbc.forward;

import static net.bytebuddy.jar.asm.Opcodes.ACC_FINAL;
import static net.bytebuddy.jar.asm.Opcodes.ACC_PUBLIC;
import static net.bytebuddy.jar.asm.Opcodes.ALOAD;
import static net.bytebuddy.jar.asm.Opcodes.ARETURN;
import static net.bytebuddy.jar.asm.Opcodes.CHECKCAST;
import static net.bytebuddy.jar.asm.Opcodes.DUP;
import static net.bytebuddy.jar.asm.Opcodes.ILOAD;
import static net.bytebuddy.jar.asm.Opcodes.INVOKEINTERFACE;
import static net.bytebuddy.jar.asm.Opcodes.INVOKESPECIAL;
import static net.bytebuddy.jar.asm.Opcodes.INVOKEVIRTUAL;
import static net.bytebuddy.jar.asm.Opcodes.IRETURN;
import static net.bytebuddy.jar.asm.Opcodes.NEW;
import static net.bytebuddy.jar.asm.Opcodes.RETURN;
import static net.bytebuddy.jar.asm.Opcodes.V1_8;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/**
 * Writes one subclass of a {@code Facade}, in which every method that is not written by hand calls
 * the delegate. It uses Byte Buddy's ASM, since the fluent API takes longer to load than all the
 * rest of Bloomgate.
 */
public final class Forwarder {
  /** Calls a generated constructor with as many of the arguments as it takes. */
  public interface Factory {
    Object create(Object first, @Nullable Object second, @Nullable Object third);
  }

  private static final String OBJECT = "Ljava/lang/Object;";

  private final Class<?> base;
  private final Class<?> driverClass;
  private final String baseName;
  private final String name;

  Forwarder(Class<?> base, Class<?> driverClass) {
    this.base = base;
    this.driverClass = driverClass;
    baseName = Type.getInternalName(base);
    name = baseName + "$For" + driverClass.getSimpleName().replaceAll("\\W", "");
  }

  /** The class that a generated wrapper stands in for, even if no object of it has been made. */
  public static Class<?> driverClassOf(Object wrapper) {
    return ((Loader) wrapper.getClass().getClassLoader()).driverClass;
  }

  @SuppressWarnings("unchecked") // The cast is erased, which lets a checked exception through.
  static <T extends Exception> RuntimeException undeclared(Exception failure) throws T {
    throw (T) failure;
  }

  Factory load() {
    Loader loader = new Loader(driverClass);
    Constructor<?> constructor = base.getDeclaredConstructors()[0];
    loader.define(subclass(constructor));
    try {
      return loader
          .define(factory(constructor))
          .asSubclass(Factory.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("No wrapper could be made for " + driverClass.getName(), e);
    }
  }

  private byte[] subclass(Constructor<?> constructor) {
    List<Class<?>> interfaces = interfaces();
    ClassWriter writer =
        begin(
            name,
            baseName,
            Type.getConstructorDescriptor(constructor),
            interfaces.stream().map(Type::getInternalName).toArray(String[]::new));
    Set<String> done = new HashSet<>();
    for (Method method : base.getMethods()) {
      if (!method.getDeclaringClass().isInterface()
          && !Modifier.isAbstract(method.getModifiers())) {
        done.add(method.getName() + Type.getMethodDescriptor(method));
      }
    }
    for (Class<?> type : interfaces) {
      for (Method method : type.getMethods()) {
        if (!Modifier.isStatic(method.getModifiers())
            && done.add(method.getName() + Type.getMethodDescriptor(method))) {
          Method byIndex = writtenByIndex(method);
          if (byIndex != null) {
            findColumnFor(writer, method, byIndex);
          } else {
            forward(writer, type, method);
          }
        }
      }
    }
    return writer.toByteArray();
  }

  /** For a getter by label, its hand-written twin by index. */
  private @Nullable Method writtenByIndex(Method method) {
    if (method.getDeclaringClass() != ResultSet.class
        || !method.getName().startsWith("get")
        || !Arrays.equals(method.getParameterTypes(), new Class<?>[] {String.class})) {
      return null;
    }
    try {

      return base.getDeclaredMethod(method.getName(), int.class);
    } catch (NoSuchMethodException e) {
      return null;
    }
  }

  private void findColumnFor(ClassWriter writer, Method byLabel, Method byIndex) {
    MethodVisitor code =
        writer.visitMethod(
            ACC_PUBLIC, byLabel.getName(), Type.getMethodDescriptor(byLabel), null, null);
    code.visitVarInsn(ALOAD, 0);
    code.visitInsn(DUP);
    code.visitVarInsn(ALOAD, 1);
    code.visitMethodInsn(INVOKEVIRTUAL, name, "findColumn", "(Ljava/lang/String;)I", false);
    code.visitMethodInsn(
        INVOKEVIRTUAL, name, byIndex.getName(), Type.getMethodDescriptor(byIndex), false);
    code.visitInsn(Type.getReturnType(byIndex).getOpcode(IRETURN));
    code.visitMaxs(0, 0);
  }

  /** JDBC's own come first, so that a method is a vendor's only if JDBC does not have it. */
  private List<Class<?>> interfaces() {
    Set<Class<?>> found = new LinkedHashSet<>();
    for (Class<?> type = driverClass; type != null; type = type.getSuperclass()) {
      collect(type, found);
    }
    List<Class<?>> sorted = new ArrayList<>(found);
    sorted.sort(Comparator.comparing(type -> !isStandard(type)));
    return sorted;
  }

  private static void collect(Class<?> type, Set<Class<?>> found) {
    for (Class<?> implemented : type.getInterfaces()) {
      if (VendorCalls.canImplement(implemented)) {
        found.add(implemented);
      }
      collect(implemented, found);
    }
  }

  private static boolean isStandard(Class<?> type) {
    return type.getName().startsWith("java.sql.");
  }

  private void forward(ClassWriter writer, Class<?> owner, Method method) {
    String descriptor = Type.getMethodDescriptor(method);
    MethodVisitor code = writer.visitMethod(ACC_PUBLIC, method.getName(), descriptor, null, null);
    boolean standard = isStandard(owner);
    boolean watches = !standard && VendorCalls.returnsWatchable(method);
    if (!standard && !watches && !VendorCalls.isHarmless(method)) {
      code.visitVarInsn(ALOAD, 0);
      code.visitLdcInsn(method.getName());
      code.visitMethodInsn(INVOKEVIRTUAL, name, "escape", "(Ljava/lang/String;)V", false);
    } else if (standard && isParameterSetter(method)) {
      code.visitVarInsn(ALOAD, 0);
      code.visitVarInsn(ILOAD, 1);
      code.visitMethodInsn(INVOKEVIRTUAL, name, "bindUnknown", "(I)V", false);
    }
    Class<?> returned = method.getReturnType();
    boolean adopts = returned == Object.class || returned == ResultSet.class;
    if (adopts || watches) {
      code.visitVarInsn(ALOAD, 0);
    }
    code.visitVarInsn(ALOAD, 0);
    code.visitMethodInsn(INVOKEVIRTUAL, name, "delegate", "()Ljava/sql/Wrapper;", false);
    loadArguments(code, descriptor);
    code.visitMethodInsn(
        INVOKEINTERFACE, Type.getInternalName(owner), method.getName(), descriptor, true);
    if (watches) {
      code.visitLdcInsn(method.getName());
      code.visitMethodInsn(
          INVOKEVIRTUAL, name, "follow", "(" + OBJECT + "Ljava/lang/String;)" + OBJECT, false);
      code.visitTypeInsn(CHECKCAST, Type.getInternalName(returned));
    } else if (adopts) {
      code.visitMethodInsn(INVOKEVIRTUAL, name, "adopt", "(" + OBJECT + ")" + OBJECT, false);
      code.visitTypeInsn(CHECKCAST, Type.getInternalName(returned));
    }
    code.visitInsn(Type.getType(returned).getOpcode(IRETURN));
    code.visitMaxs(0, 0);
  }

  private static boolean isParameterSetter(Method method) {
    return method.getDeclaringClass() == PreparedStatement.class
        && method.getName().startsWith("set");
  }

  private byte[] factory(Constructor<?> constructor) {
    ClassWriter writer =
        begin(name + "$Factory", "java/lang/Object", "()V", Type.getInternalName(Factory.class));
    MethodVisitor code =
        writer.visitMethod(
            ACC_PUBLIC, "create", "(" + OBJECT + OBJECT + OBJECT + ")" + OBJECT, null, null);
    code.visitTypeInsn(NEW, name);
    code.visitInsn(DUP);
    Class<?>[] parameters = constructor.getParameterTypes();
    for (int i = 0; i < parameters.length; i++) {
      code.visitVarInsn(ALOAD, i + 1);
      code.visitTypeInsn(CHECKCAST, Type.getInternalName(parameters[i]));
    }
    code.visitMethodInsn(
        INVOKESPECIAL, name, "<init>", Type.getConstructorDescriptor(constructor), false);
    code.visitInsn(ARETURN);
    code.visitMaxs(0, 0);
    return writer.toByteArray();
  }

  /** Starts a class whose constructor hands its arguments to the superclass. */
  private static ClassWriter begin(
      String name, String superName, String constructor, String... interfaces) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(V1_8, ACC_PUBLIC | ACC_FINAL, name, null, superName, interfaces);
    MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", constructor, null, null);
    code.visitVarInsn(ALOAD, 0);
    loadArguments(code, constructor);
    code.visitMethodInsn(INVOKESPECIAL, superName, "<init>", constructor, false);
    code.visitInsn(RETURN);
    code.visitMaxs(0, 0);
    return writer;
  }

  private static void loadArguments(MethodVisitor code, String descriptor) {
    int slot = 1;
    for (Type argument : Type.getArgumentTypes(descriptor)) {
      code.visitVarInsn(argument.getOpcode(ILOAD), slot);
      slot += argument.getSize();
    }
  }

  /** Sees both Bloomgate and the driver, which may not see each other. */
  private static final class Loader extends ClassLoader {
    private static final ClassLoader OURS = Forwarder.class.getClassLoader();

    /** The packages of the types that a wrapper's constructor takes. */
    private static final Pattern OUR_PACKAGES =
        Pattern.compile("io\\.bloomgate\\.(jdbc|session|route)\\.");

    final Class<?> driverClass;

    Loader(Class<?> driverClass) {
      super(driverClass.getClassLoader() == null ? OURS : driverClass.getClassLoader());
      this.driverClass = driverClass;
    }

    Class<?> define(byte[] bytes) {
      return defineClass(null, bytes, 0, bytes.length);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      Class<?> defined = findLoadedClass(name);
      if (defined != null) {
        return defined;
      }
      return OUR_PACKAGES.matcher(name).lookingAt()
          ? Class.forName(name, false, OURS)
          : super.loadClass(name, resolve);
    }
  }
}
