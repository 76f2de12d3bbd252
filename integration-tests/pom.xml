<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.hindsight</groupId>
    <artifactId>hindsight-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>hindsight-integration-tests</artifactId>
  <description>The behaviour suite, run against real PostgreSQL.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <!-- The tests end before the optimizing compiler would pay for the cores that it takes. -->
    <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
    <pgjdbc.oldest>42.3.0</pgjdbc.oldest>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.hindsight</groupId>
      <artifactId>hindsight-server</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
      <version>7.4.17.Final</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.flywaydb</groupId>
      <artifactId>flyway-database-postgresql</artifactId>
      <version>13.13.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <profiles>
    <!-- Runs the classes, as they were compiled, on the oldest pgjdbc. -->
    <profile>
      <id>oldest-pgjdbc</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <classpathDependencyExcludes>
                <exclude>org.postgresql:postgresql</exclude>
              </classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>org.postgresql</groupId>
                  <artifactId>postgresql</artifactId>
                  <version>${pgjdbc.oldest}</version>
                </dependency>
              </additionalClasspathDependencies>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- The tests of the built jars, named *IT. They are left out when -Dtest picks tests. -->
    <profile>
      <id>jars</id>
      <activation>
        <property>
          <name>!test</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <version>3.5.4</version>
            <executions>
              <execution>
                <goals>
                  <goal>integration-test</goal>
                  <goal>verify</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <!-- What those tests put on a class path beside hindsight-jdbc.jar: a client, and old libraries. -->
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <phase>process-test-resources</phase>
                <goals>
                  <goal>copy</goal>
                </goals>
                <configuration>
                  <outputDirectory>${project.build.directory}/neighbours</outputDirectory>
                  <stripVersion>true</stripVersion>
                  <stripClassifier>true</stripClassifier>
                  <artifactItems>
                    <artifactItem>
                      <groupId>sqlline</groupId>
                      <artifactId>sqlline</artifactId>
                      <version>1.12.0</version>
                      <classifier>jar-with-dependencies</classifier>
                    </artifactItem>
                    <artifactItem>
                      <groupId>org.postgresql</groupId>
                      <artifactId>postgresql</artifactId>
                      <version>${pgjdbc.oldest}</version>
                    </artifactItem>
                    <artifactItem>
                      <groupId>org.postgresql</groupId>
                      <artifactId>postgresql</artifactId>
                      <version>42.2.29</version>
                      <destFileName>postgresql-too-old.jar</destFileName>
                    </artifactItem>
                    <artifactItem>
                      <groupId>com.google.guava</groupId>
                      <artifactId>guava</artifactId>
                      <version>19.0</version>
                    </artifactItem>
                    <artifactItem>
                      <groupId>com.google.protobuf</groupId>
                      <artifactId>protobuf-java</artifactId>
                      <version>2.5.0</version>
                    </artifactItem>
                    <artifactItem>
                      <groupId>com.fasterxml.jackson.core</groupId>
                      <artifactId>jackson-databind</artifactId>
                      <version>2.9.10</version>
                    </artifactItem>
                  </artifactItems>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
