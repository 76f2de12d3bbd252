package org.springframework.context;

/** As much of Spring's interface as the compiler needs. It is not shipped. */
public interface ApplicationContextInitializer<C extends ConfigurableApplicationContext> {
  void initialize(C context);
}
