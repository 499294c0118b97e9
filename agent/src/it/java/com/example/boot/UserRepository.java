package com.example.boot;

import java.util.Optional;
import org.springframework.data.jpa.repository.JpaRepository;

public interface UserRepository extends JpaRepository<User, Long> {
  boolean existsByEmail(String email);

  long countByEmail(String email);

  Optional<User> findByEmail(String email);
}
