-- Exactly these rights, whatever the database's default privileges give or withhold.
SELECT hindsight.revoke_all(oid) FROM pg_class WHERE relnamespace = 'hindsight'::regnamespace AND relkind <> 'i';
GRANT SELECT ON hindsight.format, hindsight.tracking, hindsight.purges, hindsight.erasures TO PUBLIC;
GRANT SELECT, INSERT, UPDATE ON hindsight.own_tracking, hindsight.own_purges TO PUBLIC;

GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA hindsight TO PUBLIC;
