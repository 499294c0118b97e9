package com.example.boot;

import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.table;

import com.example.legacy.Guards;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.session.SqlSessionManager;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;

/** Migrates with Flyway, writes through four frameworks, and looks keys up through each. */
@SpringBootApplication(proxyBeanMethods = false)
public class Signups {
  public static final int ABSENT_KEYS = 400;
  public static final int KINDS_OF_LOOKUP = 6;

  private static final Field<String> EMAIL = field("email", String.class);

  /** The MyBatis mapper. */
  public interface Mapper {
    @Select("SELECT id FROM users WHERE email = #{email}")
    Long find(String email);

    @Insert("INSERT INTO users (id, email) VALUES (4, #{email})")
    void add(String email);
  }

  public static void main(String[] args) throws Exception {
    try (ConfigurableApplicationContext context = SpringApplication.run(Signups.class, args)) {
      UserRepository jpa = context.getBean(UserRepository.class);
      JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
      DSLContext jooq = context.getBean(DSLContext.class);
      Mapper myBatis = mapper(context.getBean(DataSource.class));
      if (!Guards.names().isEmpty()) {
        Guards.await("ARMED");
      }

      if (Boolean.getBoolean("count.commands")) {
        countCommands(jpa, jdbc);
        return;
      }

      User renamed = jpa.save(new User(2, "old@example.com"));
      renamed.email = "jpa@example.com";
      jpa.save(renamed);
      jdbc.update("INSERT INTO users (id, email) VALUES (3, ?)", "jdbc@example.com");
      myBatis.add("mybatis@example.com");
      jooq.insertInto(table("users"), field("id"), EMAIL).values(5, "jooq@example.com").execute();
      try {
        jdbc.update("INSERT INTO users (id, email) VALUES (6, ?)", "jpa@example.com");
      } catch (DuplicateKeyException e) {
        System.out.println("duplicate refused");
      }

      Map<String, Function<String, Object>> lookups = new LinkedHashMap<>();
      lookups.put("JPA exists", jpa::existsByEmail);
      lookups.put("JPA count", jpa::countByEmail);
      lookups.put("JPA find", jpa::findByEmail);
      lookups.put(
          "JdbcTemplate",
          email -> jdbc.queryForList("SELECT COUNT(*) AS n FROM users WHERE email = ?", email));
      lookups.put("MyBatis", myBatis::find);
      lookups.put("jOOQ", email -> jooq.fetchExists(table("users"), EMAIL.eq(email)));
      lookups.forEach(Signups::print);
    }
  }

  /** Prints what MySQL has counted on the pool's only connection, for a thousand transactions. */
  private static void countCommands(UserRepository jpa, JdbcTemplate jdbc) {
    LongSupplier questions =
        () -> jdbc.queryForObject("SHOW STATUS LIKE 'Questions'", (row, i) -> row.getLong(2));
    long before = questions.getAsLong();
    long found =
        IntStream.range(0, 1000)
            .filter(i -> jpa.readByEmail("absent" + i + "@example.com").isPresent())
            .count();
    System.out.println(questions.getAsLong() - before - 1);
    jpa.save(new User(2, "jpa@example.com"));
    System.out.println(found + " found, then " + jpa.readByEmail("jpa@example.com"));
  }

  private static void print(String name, Function<String, Object> lookup) {
    TreeSet<String> replies = new TreeSet<>();
    for (int i = 0; i < ABSENT_KEYS; i++) {
      replies.add(String.valueOf(lookup.apply("absent" + i + "@example.com")));
    }
    System.out.println(name + " absent: " + replies);
    for (String writer : List.of("flyway", "jpa", "jdbc", "mybatis", "jooq", "old")) {
      System.out.println(name + " " + writer + ": " + lookup.apply(writer + "@example.com"));
    }
  }

  private static Mapper mapper(DataSource source) {
    var configuration =
        new Configuration(new Environment("app", new JdbcTransactionFactory(), source));
    configuration.addMapper(Mapper.class);
    return SqlSessionManager.newInstance(new SqlSessionFactoryBuilder().build(configuration))
        .getMapper(Mapper.class);
  }
}
