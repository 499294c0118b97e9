<?xml version="1.0" encoding="UTF-8"?>
<!-- Two classes at the top of the jar, and all else in the folder that PrivateLoader reads. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>agent</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>

  <fileSets>
    <fileSet>
      <directory>${project.build.outputDirectory}</directory>
      <outputDirectory/>
      <includes>
        <include>io/bloomgate/agent/Premain.class</include>
        <include>io/bloomgate/agent/PrivateLoader.class</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>${project.build.outputDirectory}</directory>
      <outputDirectory>BLOOMGATE-INF</outputDirectory>
      <excludes>
        <exclude>io/bloomgate/agent/Premain.class</exclude>
        <exclude>io/bloomgate/agent/PrivateLoader.class</exclude>
      </excludes>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory>META-INF</outputDirectory>
      <includes>
        <include>LICENSE</include>
        <include>NOTICE</include>
        <include>licenses/*</include>
      </includes>
    </fileSet>
  </fileSets>

  <dependencySets>
    <dependencySet>
      <outputDirectory>BLOOMGATE-INF</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <excludes>
        <exclude>com.google.errorprone:*</exclude>
      </excludes>
      <unpack>true</unpack>
      <unpackOptions>
        <excludes>
          <exclude>META-INF/**</exclude>
          <exclude>module-info.class</exclude>
          <exclude>%regex[net/bytebuddy/(?!jar/).+]</exclude>
        </excludes>
      </unpackOptions>
    </dependencySet>
  </dependencySets>
</assembly>
