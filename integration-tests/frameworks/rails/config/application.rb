require 'logger'
require 'rails'
require 'active_record/railtie'
require 'action_controller/railtie'
require 'rails/test_unit/railtie'

module Shop
  class Application < Rails::Application
    config.load_defaults 6.1
    config.eager_load = false
    config.secret_key_base = 'for tests'
    config.hosts.clear
    config.action_controller.allow_forgery_protection = false
    config.action_dispatch.show_exceptions = false
    config.active_record.schema_format = ENV.fetch('SCHEMA_FORMAT', 'ruby').to_sym
  end
end
