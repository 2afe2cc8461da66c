<?xml version="1.0" encoding="UTF-8"?>
<!-- A program whose library brings in Aparapi. The pinned version gives it Weft instead. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>test</groupId>
  <artifactId>program</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>com.aparapi</groupId>
        <artifactId>aparapi</artifactId>
        <version>weft-${weft.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>test</groupId>
      <artifactId>library</artifactId>
      <version>1</version>
    </dependency>
  </dependencies>
</project>
