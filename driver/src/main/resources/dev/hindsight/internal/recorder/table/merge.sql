--- In some releases MERGE follows another's update where it should fail to serialize, and writes a row that its
--- snapshot cannot see. The old row then stays in view under a captured key, and locking it raises that failure.
--- This is for lock_keys_N, where the table is not compared whole.

${define merged_keys}
(
  ${parts list=written}
  UNION ALL
  ${parts list=seen}
) AS part (batch), unnest(part.batch) AS k
${end}

${define old_row}${source} AS s WHERE ${source_has_key} AND s.xmax <> '0' FOR SHARE OF s SKIP LOCKED${end}

${define check_merged_keys}
${if revision_two}
${if not is_view}
IF NOT whole AND hindsight.merged_blindly() THEN
  PERFORM FROM ${merged_keys},
    ${if indexed}LATERAL (SELECT FROM ${old_row}) AS s${else}${old_row}${end};
END IF;
${end}
${end}
${end}
