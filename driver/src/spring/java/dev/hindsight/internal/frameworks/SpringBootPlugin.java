package dev.hindsight.internal.frameworks;

import dev.hindsight.jdbc.Driver;
import java.util.Set;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Spring Boot finds a URL's driver in a closed list, unless a driver class is configured. This
 * configures it wherever the URL is Hindsight's. It looks at the settings once Boot has bound them,
 * so it does not matter where they came from.
 */
public final class SpringBootPlugin
    implements ApplicationContextInitializer<ConfigurableApplicationContext>, BeanPostProcessor {
  /** Their packages differ between Boot's releases. */
  private static final Set<String> SETTINGS =
      Set.of("DataSourceProperties", "FlywayProperties", "LiquibaseProperties");

  @Override
  public void initialize(ConfigurableApplicationContext context) {
    context.getBeanFactory().addBeanPostProcessor(this);
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    Class<?> type = bean.getClass();
    if (type.getName().startsWith("org.springframework.boot.")
        && SETTINGS.contains(type.getSimpleName())) {
      try {
        nameDriver(bean, type);
      } catch (ReflectiveOperationException e) {
        // Boot then asks for driver-class-name, as it would without this class.
        return bean;
      }
    }
    return bean;
  }

  private static void nameDriver(Object settings, Class<?> type)
      throws ReflectiveOperationException {
    if (type.getMethod("getUrl").invoke(settings) instanceof String url
        && new Driver().acceptsURL(url)
        && type.getMethod("getDriverClassName").invoke(settings) == null) {
      type.getMethod("setDriverClassName", String.class).invoke(settings, Driver.class.getName());
    }
  }
}
