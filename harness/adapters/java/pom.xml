<?xml version="1.0" encoding="UTF-8"?>
<!-- Maven only fetches the jars. The Makefile compiles. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>tfparity</groupId>
  <artifactId>java-adapter</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <properties>
    <tensorflow.version>1.1.0</tensorflow.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.tensorflow</groupId>
      <artifactId>tensorflow-core-api</artifactId>
      <version>${tensorflow.version}</version>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <version>2.13.2</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <configuration>
          <stripVersion>true</stripVersion>
        </configuration>
        <executions>
          <execution>
            <id>class-path</id>
            <phase>validate</phase>
            <goals><goal>copy-dependencies</goal></goals>
            <configuration>
              <outputDirectory>target/jars/lib</outputDirectory>
            </configuration>
          </execution>
          <!-- With the native jar on the class path, the binding would load no other library. -->
          <execution>
            <id>off-the-class-path</id>
            <phase>validate</phase>
            <goals><goal>copy</goal></goals>
            <configuration>
              <outputDirectory>target/jars</outputDirectory>
              <artifactItems>
                <artifactItem>
                  <groupId>org.tensorflow</groupId>
                  <artifactId>tensorflow-core-native</artifactId>
                  <version>${tensorflow.version}</version>
                  <classifier>linux-x86_64</classifier>
                </artifactItem>
                <artifactItem>
                  <groupId>com.google.googlejavaformat</groupId>
                  <artifactId>google-java-format</artifactId>
                  <version>1.28.0</version>
                  <classifier>all-deps</classifier>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
