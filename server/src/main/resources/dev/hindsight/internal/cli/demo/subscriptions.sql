-- Subscriptions: a customer upgrades, and the old plan is not forgotten.
CREATE TABLE subscriptions (
  subscription_id integer PRIMARY KEY, user_id integer, plan_code text, status text, updated_at timestamp);

INSERT INTO subscriptions VALUES
  (1, 101, 'basic', 'active', '2026-02-10 08:00:00'),
  (2, 102, 'basic', 'active', '2026-02-14 12:30:00'),
  (3, 103, 'plus',  'active', '2026-02-20 17:45:00');

-- From here on, Hindsight records each change to the table, at the time in its updated_at.
ALTER TABLE subscriptions ADD SYSTEM VERSIONING
  WITH (history_table = 'snap_subscriptions', strategy = 'timestamp', updated_at = 'updated_at');

-- An ordinary UPDATE. Its commit also closes the old version and adds the new one.
UPDATE subscriptions SET plan_code = 'plus', updated_at = '2026-03-02 09:00:00'
WHERE subscription_id = 2;

-- The history is a dbt snapshot table, with the ids that dbt would give.
SELECT user_id, plan_code, dbt_valid_from, dbt_valid_to, dbt_scd_id
FROM snap_subscriptions ORDER BY subscription_id, dbt_valid_from;

-- Who had which plan on the first of March, and who a day later?
SELECT user_id, plan_code FROM subscriptions FOR SYSTEM_TIME AS OF '2026-03-01' ORDER BY user_id;

SELECT user_id, plan_code FROM subscriptions FOR SYSTEM_TIME AS OF '2026-03-02 09:00' ORDER BY user_id;
