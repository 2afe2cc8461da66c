<!-- Only fetches Aparapi and its dependencies, for the bench-aparapi target. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>weft</groupId>
  <artifactId>benchmark-peers</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>com.aparapi</groupId>
      <artifactId>aparapi</artifactId>
      <version>3.0.0</version>
    </dependency>
  </dependencies>
</project>
