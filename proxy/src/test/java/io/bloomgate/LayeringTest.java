package io.bloomgate;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LayeringTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.bloomgate");

  /** From the public face down. Packages on one line do not know each other. */
  private static final List<String> FLOORS =
      List.of(
          "",
          "vendor.h2 vendor.postgres vendor.mysql",
          "vendor",
          "check jdbc",
          "jdbc.forward session",
          "writers.redis writers.feed",
          "writers.roster",
          "database",
          "build",
          "route",
          "guard",
          "dialect",
          "catalog",
          "key",
          "metrics",
          "sql filter config runtime");

  /**
   * The classes that may refer to each other in a circle: a JDBC object and its parent, and a
   * recursive grammar.
   */
  private static final Map<String, String> CIRCLES =
      Map.of(
          "jdbc.(Guarded(Connection|MetaData|Statement|PreparedStatement|Result)|Replayed.*|EmptyReply|Rerun|Unprepared)",
              "a connection's objects",
          "jdbc.Guarded(PooledConnection|XaResource)", "an XA connection's objects",
          "sql.(Walk|Calls|Changes|(Object)?Definitions|Assignments|SetStatements)",
              "the grammar of statements",
          "sql.(Select|Term|Terms|Casts)", "the grammar of expressions");

  private static final Pattern VENDOR =
      Pattern.compile("H2|Pg[A-Z]|(?i:postgres|mysql|mariadb|binlog)");

  @Test
  void importsPointDown() {
    List<String> upward = new ArrayList<>();
    for (JavaClass type : PRODUCT) {
      for (Dependency dependency : type.getDirectDependenciesFromSelf()) {
        JavaClass used = dependency.getTargetClass().getBaseComponentType();
        if (used.getName().startsWith("io.bloomgate.")
            && !used.getPackageName().equals(type.getPackageName())
            && floorOf(used) <= floorOf(type)) {
          upward.add(dependency.getDescription());
        }
      }
    }
    assertThat(upward).isEmpty();
  }

  private static int floorOf(JavaClass type) {
    String name = type.getPackageName().replaceFirst("io.bloomgate.?", "");
    return IntStream.range(0, FLOORS.size())
        .filter(floor -> List.of(FLOORS.get(floor).split(" ", -1)).contains(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError("Give the package " + name + " a floor"));
  }

  @Test
  void noClassesFormACycle() {
    SlicesRuleDefinition.slices()
        .assignedFrom(
            new SliceAssignment() {
              @Override
              public SliceIdentifier getIdentifierOf(JavaClass type) {
                String file = type.getName().replaceAll("^io.bloomgate.|\\$.*", "");
                return SliceIdentifier.of(
                    CIRCLES.keySet().stream()
                        .filter(file::matches)
                        .findAny()
                        .map(CIRCLES::get)
                        .orElse(file));
              }

              @Override
              public String getDescription() {
                return "source files";
              }
            })
        .should()
        .beFreeOfCycles()
        .check(PRODUCT);
  }

  /**
   * The lexer and the grammar in {@code sql} follow each server's syntax, and {@code Vendors} lists
   * them.
   */
  @Test
  void noVendorIsNamedOutsideItsPackage() {
    List<String> names = new ArrayList<>();
    for (JavaClass type : PRODUCT) {
      if (!type.getName().matches("io.bloomgate.(vendor\\.\\w+\\..*|sql\\..*|Vendors)")) {
        names.add(type.getName());
        type.getMembers()
            .forEach(member -> names.add(type.getSimpleName() + "." + member.getName()));
        type.getAccessesFromSelf()
            .forEach(
                access ->
                    names.add(type.getSimpleName() + " uses " + access.getTarget().getFullName()));
      }
    }
    assertThat(names).isNotEmpty().noneMatch(name -> VENDOR.matcher(name).find());
  }

  @Test
  void theRecogniserKnowsNothingOfJdbcOrFilters() {
    noClasses()
        .that()
        .resideInAPackage("io.bloomgate.sql..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.sql..", "io.bloomgate.filter..", "io.bloomgate.config..")
        .check(PRODUCT);
  }

  @Test
  void nothingNeedsAVendorsDriverToLoad() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.h2..", "org.postgresql..", "org.mariadb..", "com.mysql..")
        .check(PRODUCT);
  }
}
