package com.example.boot;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@Table(name = "users")
public class User {
  @Id long id;
  String email;
  String name;

  protected User() {}

  User(long id, String email) {
    this.id = id;
    this.email = email;
  }

  @Override
  public String toString() {
    return id + " " + email + " " + name;
  }
}
