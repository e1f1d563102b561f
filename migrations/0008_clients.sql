ALTER TABLE conversations ADD COLUMN pinned_at timestamptz;

-- The size of a conversation's own last request. It is here because every reply writes this row anyway.
ALTER TABLE usage_by_conversation ADD COLUMN context_tokens bigint NOT NULL DEFAULT 0;

-- Set when a reply broke off before its provider had counted it.
ALTER TABLE usage_receipts ADD COLUMN estimated boolean NOT NULL DEFAULT false;

-- snippet is the first match in a text with what surrounds it. A text can have a megabyte.
CREATE FUNCTION snippet(p_body text, p_text text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    first integer := greatest(1, strpos(lower(p_body), lower(p_text)) - 40);
    size integer := length(p_text) + 160;
BEGIN
    RETURN CASE WHEN first > 1 THEN '…' ELSE '' END || substr(p_body, first, size)
        || CASE WHEN first + size <= length(p_body) THEN '…' ELSE '' END;
END $$;
