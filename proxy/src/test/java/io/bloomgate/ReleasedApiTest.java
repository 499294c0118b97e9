package io.bloomgate;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.bloomgate.config.SettingsLoader;
import io.bloomgate.contract.Rig;
import io.bloomgate.metrics.Lane;
import io.bloomgate.metrics.Outcome;
import io.bloomgate.testing.Released;
import io.bloomgate.testing.Server;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.stream.Stream;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What applications and operators were given keeps working. More may be added. */
class ReleasedApiTest {
  private static final List<String> PUBLIC_CLASSES =
      List.of("BloomDriver", "Bloomgate", "filter.BloomFilter", "guard.GuardMBean");

  @Test
  void classesAndTheirMembers() throws Exception {
    List<String> present = new ArrayList<>();
    for (String name : PUBLIC_CLASSES) {
      describe(Class.forName("io.bloomgate." + name)).forEach(l -> present.add(name + ": " + l));
    }
    Released.assertKept("classes.txt", present);
  }

  private static List<String> describe(Class<?> type) {
    List<String> lines = new ArrayList<>();
    String access = Modifier.isPublic(type.getModifiers()) ? "public " : "hidden ";
    lines.add(access + (type.isInterface() ? "interface" : "class"));
    Stream.of(type.getGenericInterfaces()).forEach(i -> lines.add("is a " + i.getTypeName()));
    Stream.of(type.getConstructors()).forEach(made -> lines.add("new" + signature(made)));
    for (Method method : type.getMethods()) {
      if (method.getDeclaringClass() != Object.class) {
        String result = method.getGenericReturnType().getTypeName();
        lines.add(scope(method.getModifiers(), result) + method.getName() + signature(method));
      }
    }
    for (Field field : type.getFields()) {
      lines.add(scope(field.getModifiers(), field.getType().getTypeName()) + field.getName());
    }
    return lines;
  }

  private static String scope(int modifiers, String type) {
    return (Modifier.isStatic(modifiers) ? "static " : "") + type + " ";
  }

  private static String signature(Executable member) {
    String thrown = names(member.getGenericExceptionTypes());
    String parameters = names(member.getGenericParameterTypes());
    return "(" + parameters + ")" + (thrown.isEmpty() ? "" : " throws " + thrown);
  }

  private static String names(Type[] types) {
    return Stream.of(types).map(Type::getTypeName).collect(joining(", "));
  }

  @Test
  void settingsAndTheirValues() throws Exception {
    for (String line : Released.lines("settings.txt")) {
      String[] setting = line.split(" = ", 2);
      Properties properties = new Properties();
      if (!setting[0].endsWith(".query")) {
        properties.setProperty("bloomgate.guard.emails.column", "users.email");
      }
      properties.setProperty("bloomgate.redis.url", "redis://localhost");
      properties.setProperty("bloomgate." + setting[0], setting[1]);
      assertThatCode(() -> SettingsLoader.read(null, properties))
          .as(line)
          .doesNotThrowAnyException();
    }
  }

  @Test
  void theMBeansNameAttributesAndOperations() throws Exception {
    try (Rig rig = Rig.on(Server.H2)) {
      rig.armed();
      MBeanInfo bean = ManagementFactory.getPlatformMBeanServer().getMBeanInfo(rig.bean());
      List<String> present = new ArrayList<>();
      present.add(rig.bean().getCanonicalName().replace(rig.database.name(), "NAME"));
      for (MBeanAttributeInfo attribute : bean.getAttributes()) {
        String line = attribute.getName() + ": " + attribute.getType();
        if (attribute.isReadable()) {
          assertThat(rig.attribute(attribute.getName())).isNotNull();
          present.add("read " + line);
        }
        if (attribute.isWritable()) {
          present.add("write " + line);
        }
      }
      for (MBeanOperationInfo operation : bean.getOperations()) {
        Stream<String> types = Stream.of(operation.getSignature()).map(MBeanParameterInfo::getType);
        present.add(operation.getName() + types.collect(joining(", ", "(", ")")));
      }
      Released.assertKept("mbean.txt", present);
    }
  }

  @Test
  void metricNames(@TempDir Path recordings) throws Exception {
    try (Rig rig = Rig.on(Server.H2).set("record.dir", recordings.toString())) {
      Connection connection = rig.armed();
      Rig.update(connection, Rig.INSERT, "bob@example.com");
      rig.assertFinds(connection, "bob@example.com");
      List<String> present = new ArrayList<>();
      var registry = Bloomgate.metrics();
      registry.getCounters().keySet().forEach(name -> present.add("counter " + name));
      registry.getGauges().keySet().forEach(name -> present.add("gauge " + name));
      registry.getTimers().keySet().forEach(name -> present.add("timer " + name));
      present.replaceAll(line -> line.replace(rig.database.name(), "NAME"));
      // The other timers' names end in these.
      Stream.of(Lane.values()).forEach(lane -> present.add("lane " + lower(lane)));
      Stream.of(Outcome.values()).forEach(outcome -> present.add("outcome " + lower(outcome)));
      Released.assertKept("metrics.txt", present);
    }
  }

  private static String lower(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
