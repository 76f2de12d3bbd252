package dev.hindsight.jars;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.invoke.MethodType;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** Resolves what compiled classes use of pgjdbc against one of its jars, run or not. */
final class PgjdbcLinks {
  /** A class or a member in javap's listing of a constant pool. */
  private static final Pattern REFERENCE =
      Pattern.compile(
          "(?m)= (?:Class|Fieldref|Methodref|InterfaceMethodref) .*// +(org/postgresql/[\\w/$]+)(?:\\.\"?([\\w<>$]+)\"?:(\\S+))?$");

  private PgjdbcLinks() {}

  static List<String> missing(Path classes, Path pgjdbc) throws IOException {
    List<String> missing = new ArrayList<>();
    try (URLClassLoader loader =
        new URLClassLoader(
            new URL[] {pgjdbc.toUri().toURL()}, ClassLoader.getPlatformClassLoader())) {
      for (Matcher used = REFERENCE.matcher(listing(classes)); used.find(); ) {
        if (!exists(loader, used.group(1), used.group(2), used.group(3))) {
          missing.add(used.group(1) + "." + used.group(2));
        }
      }
    }
    return missing;
  }

  private static String listing(Path classes) throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-v"));
    try (Stream<Path> files = Files.walk(classes)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".class")).toList()) {
        if (Files.readString(file, StandardCharsets.ISO_8859_1).contains("org/postgresql/")) {
          arguments.add(file.toString());
        }
      }
    }
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    ToolProvider javap = ToolProvider.findFirst("javap").orElseThrow();
    assertThat(javap.run(out, out, arguments.toArray(String[]::new))).isZero();
    return text.toString();
  }

  private static boolean exists(ClassLoader loader, String type, String name, String descriptor) {
    try {
      Class<?> owner = Class.forName(type.replace('/', '.'), false, loader);
      if (name == null) {
        return true;
      }
      if (!descriptor.startsWith("(")) {
        return owner.getField(name).getType().descriptorString().equals(descriptor);
      }
      MethodType wanted = MethodType.fromMethodDescriptorString(descriptor, loader);
      if (name.equals("<init>")) {
        return owner.getConstructor(wanted.parameterArray()) != null;
      }
      return Stream.of(owner.getMethods())
          .filter(method -> method.getName().equals(name))
          .map(method -> MethodType.methodType(method.getReturnType(), method.getParameterTypes()))
          .anyMatch(wanted::equals);
    } catch (ReflectiveOperationException | TypeNotPresentException e) {
      return false;
    }
  }
}
