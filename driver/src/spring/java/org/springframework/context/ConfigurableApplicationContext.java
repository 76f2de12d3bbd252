package org.springframework.context;

import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** As much of Spring's interface as the compiler needs. It is not shipped. */
public interface ConfigurableApplicationContext {
  ConfigurableListableBeanFactory getBeanFactory();
}
