<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.bloomgate</groupId>
    <artifactId>bloomgate-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>bloomgate-agent</artifactId>
  <name>Bloomgate agent and command line</name>

  <dependencies>
    <dependency>
      <groupId>io.bloomgate</groupId>
      <artifactId>bloomgate-proxy</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <version>2.15.0</version>
    </dependency>
  </dependencies>
</project>
