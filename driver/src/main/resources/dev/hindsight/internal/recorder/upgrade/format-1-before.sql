-- From format 1 to 2. This moves format 1's tables out of the way; the schema's files and format-1-after.sql follow.
-- The tables' generated functions are their owners', and go on working.

LOCK TABLE hindsight.tracking, hindsight.purges, hindsight.erasure_log;
DROP VIEW hindsight.own_tracking, hindsight.own_purges;
DROP FUNCTION IF EXISTS hindsight.rebuilt;
ALTER TABLE hindsight.tracking RENAME TO tracking_format_one;
ALTER TABLE hindsight.purges RENAME TO purges_format_one;
ALTER TABLE hindsight.erasure_log RENAME TO erasure_log_format_one;
