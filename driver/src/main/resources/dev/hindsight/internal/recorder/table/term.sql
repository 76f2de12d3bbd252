--- The function for one expression in unique_key, updated_at or check_cols. It fixes what the expression's names
--- mean. With its settings pinned, an expression that is merely stable can be indexed too.
---
---   name         the function's
---   parameters   the columns that the expression reads, with their types
---   type         the expression's
---   expression   as the option gives it
---   immutable    whether its result depends on no setting
${use common}

CREATE OR REPLACE FUNCTION ${name}(${parameters}) RETURNS ${type}
LANGUAGE sql IMMUTABLE
${if not immutable}
${pinned_settings}
${end}
RETURN (${expression});
GRANT EXECUTE ON FUNCTION ${name} TO PUBLIC;
