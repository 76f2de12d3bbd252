rubocop --format quiet --cache false
bash -e deploy.sh
mv db/later/* db/migrate
bin/rails db:migrate
expect_tracked plans subscriptions

PARALLEL_WORKERS=2 bash -e check.sh
[ "$(grep -Eo 'create_table "\w+"|hindsight' db/schema.rb | xargs)" = 'create_table plans create_table subscriptions' ]
bin/rails db:schema:load
expect_tracked plans subscriptions

export SCHEMA_FORMAT=sql
bin/rails db:schema:dump db:test:prepare
PGDATABASE=rails_test expect_tracked plans subscriptions
bin/rails test
