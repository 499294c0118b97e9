package com.example.boot;

import java.util.Optional;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.transaction.annotation.Transactional;

public interface UserRepository extends JpaRepository<User, Long> {
  boolean existsByEmail(String email);

  @Transactional(readOnly = true)
  Optional<User> readByEmail(String email);

  long countByEmail(String email);

  Optional<User> findByEmail(String email);
}
