# libpq takes the address from the environment.
development:
  adapter: postgresql
  database: rails
test:
  adapter: postgresql
  database: rails_test
