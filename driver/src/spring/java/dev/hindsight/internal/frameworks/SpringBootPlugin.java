package dev.hindsight.internal.frameworks;

import dev.hindsight.jdbc.Driver;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Spring Boot finds a URL's driver and vendor in a closed list, unless they are configured. This
 * configures them wherever the URL is Hindsight's. It looks at the settings once Boot has bound
 * them, so it does not matter where they came from.
 */
public final class SpringBootPlugin
    implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  private static final String FLYWAY = "FlywayProperties";

  /** Their packages differ between Boot's releases. */
  private static final Set<String> SETTINGS =
      Set.of("DataSourceProperties", FLYWAY, "LiquibaseProperties");

  @Override
  public void initialize(ConfigurableApplicationContext context) {
    ConfigurableListableBeanFactory beans = context.getBeanFactory();
    beans.addBeanPostProcessor(
        new BeanPostProcessor() {
          @Override
          public Object postProcessAfterInitialization(Object bean, String name) {
            Class<?> type = bean.getClass();
            if (type.getName().startsWith("org.springframework.boot.")
                && SETTINGS.contains(type.getSimpleName())) {
              complete(bean, beans);
            }
            return bean;
          }
        });
  }

  private static void complete(Object settings, ConfigurableListableBeanFactory beans) {
    Object url = get(settings, "Url");
    if (isOurs(url) && get(settings, "DriverClassName") == null) {
      set(settings, "DriverClassName", String.class, Driver.class.getName());
    }
    if (settings.getClass().getSimpleName().equals(FLYWAY)
        && isOurs(url == null ? beans.resolveEmbeddedValue("${spring.datasource.url:}") : url)) {
      nameVendor(settings, "Locations");
      nameVendor(settings, "CallbackLocations");
    }
  }

  /** Left as it is, such a location would hold no migrations, which Flyway takes for no error. */
  private static void nameVendor(Object settings, String property) {
    if (get(settings, property) instanceof List<?> locations) {
      List<String> named = new ArrayList<>();
      locations.forEach(each -> named.add(each.toString().replace("{vendor}", "postgresql")));
      set(settings, property, List.class, named);
    }
  }

  private static boolean isOurs(@Nullable Object url) {
    return url instanceof String text && new Driver().acceptsURL(text);
  }

  /** Null too if this release of Boot has no such property. */
  private static @Nullable Object get(Object settings, String property) {
    try {
      return settings.getClass().getMethod("get" + property).invoke(settings);
    } catch (ReflectiveOperationException e) {
      return null;
    }
  }

  private static void set(Object settings, String property, Class<?> type, Object value) {
    try {
      settings.getClass().getMethod("set" + property, type).invoke(settings, value);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Hindsight cannot set " + property + " in this release of Boot.", e);
    }
  }
}
