--- How a write captures the keys of its rows.
---
---   typed_fields       k1, k2... with their types
---   typed_inputs       the columns that the key is made from, with their types
---   input_key          the key's parts, computed from the function's second argument
---   input_key_commas   the same, with a ',' between each two
---   needs_quoting      whether the text of a part can need quotes, as that of an integer or a UUID cannot
---   text_varies        whether the text of a part depends on settings
${use common}

-- The types have no domains, so that no user's check runs on a captured key.
CREATE TYPE hindsight.key_${id} AS (${typed_fields});
CREATE TYPE hindsight.inputs_${id} AS (${typed_inputs});

--- Settings cost time on every row, and stop the function from being inlined. Quoting is slow too.
-- Adds a row's key to the list 'written', 'seen' or 'guessed', as an element of an array literal. It is always true.
CREATE FUNCTION hindsight.capture_${id}(text, hindsight.inputs_${id}) RETURNS boolean
LANGUAGE sql
${if key_calls_users}
${owners_settings}
${else}
${if text_varies}
${pinned_settings}
${end}
${end}
RETURN ${if signs}CASE WHEN hindsight.sign_keys('hindsight.' || $1 || '_${id}', hindsight.role(), hindsight.actor())
THEN ${end}hindsight.capture_key(
  'hindsight.' || $1 || '_${id}',
  ${if needs_quoting}
  btrim(ARRAY[ROW(${input_key})::hindsight.key_${id}]::text, '{}')
  ${else}
  concat('"(', ${input_key_commas}, ')"')
  ${end}
)${if signs} END${end}${if enum_labels} AND hindsight.labels_changed('${id}', ${enum_labels}) IS NOT NULL${end};
GRANT EXECUTE ON FUNCTION hindsight.capture_${id} TO PUBLIC;
