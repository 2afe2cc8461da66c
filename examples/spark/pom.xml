<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>weft.examples</groupId>
  <artifactId>nearest-centres</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.release>11</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <output>${project.basedir}/target</output>
  </properties>

  <dependencies>
    <dependency>
      <groupId>weft</groupId>
      <artifactId>weft</artifactId>
      <version>0.3.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-core_2.12</artifactId>
      <version>3.5.3</version>
      <scope>provided</scope>
    </dependency>
    <!-- Spark logs through this version, but Maven would pick an older one that a library names. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <version>2.0.7</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>${output}</directory>
    <finalName>nearest-centres</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
      </plugin>
      <!-- For run-locally: Spark's jars as an installed Spark has them, and weft.jar apart. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <id>spark</id>
            <phase>package</phase>
            <goals><goal>copy-dependencies</goal></goals>
            <configuration>
              <includeScope>provided</includeScope>
              <outputDirectory>${output}/spark/jars</outputDirectory>
            </configuration>
          </execution>
          <execution>
            <id>weft</id>
            <phase>package</phase>
            <goals><goal>copy-dependencies</goal></goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <stripVersion>true</stripVersion>
              <outputDirectory>${output}</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
