package org.springframework.beans.factory.config;

/** As much of Spring's interface as the compiler needs. It is not shipped. */
public interface ConfigurableListableBeanFactory {
  void addBeanPostProcessor(BeanPostProcessor processor);

  String resolveEmbeddedValue(String value);
}
