package io.bloomgate;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class LayeringTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.bloomgate");

  /** From the public face down to the ground floor. */
  private static final List<String> FLOORS =
      List.of(
          "io.bloomgate",
          "io.bloomgate.jdbc..",
          "io.bloomgate.coherence..",
          "io.bloomgate.guard..",
          "io.bloomgate.dialect..",
          "io.bloomgate.sql..");

  private static final String[] GROUND = {
    "io.bloomgate.filter..",
    "io.bloomgate.config..",
    "io.bloomgate.metrics..",
    "io.bloomgate.runtime.."
  };

  @Test
  void importsPointDown() {
    for (int floor = 1; floor < FLOORS.size(); floor++) {
      noClasses()
          .that()
          .resideInAPackage(FLOORS.get(floor))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(FLOORS.subList(0, floor).toArray(String[]::new))
          .check(PRODUCT);
    }
    noClasses()
        .that()
        .resideInAnyPackage(GROUND)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(FLOORS.toArray(String[]::new))
        .check(PRODUCT);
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
