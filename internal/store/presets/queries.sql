-- name: List :many
SELECT p.*, ARRAY(SELECT project_id FROM preset_projects WHERE preset_id = p.id ORDER BY project_id)::text[] AS project_ids
FROM presets p ORDER BY lower(p.name);

-- name: ClearDefault :exec
UPDATE presets SET is_default = false, revision = revision + 1 WHERE is_default AND id <> @id;

-- name: Save :exec
INSERT INTO presets (id, name, revision, is_default, tools, plugins, models, settings)
VALUES (@id, @name, @revision, @is_default, @tools, @plugins, @models, @settings)
ON CONFLICT (id) DO UPDATE SET name = excluded.name, revision = excluded.revision, is_default = excluded.is_default,
    tools = excluded.tools, plugins = excluded.plugins, models = excluded.models, settings = excluded.settings;

-- name: ClearProjects :exec
DELETE FROM preset_projects WHERE preset_id = @preset_id;

-- name: AddProjects :exec
INSERT INTO preset_projects (preset_id, project_id) SELECT @preset_id, unnest(@project_ids::text[]) ON CONFLICT DO NOTHING;

-- name: Delete :exec
DELETE FROM presets WHERE id = @id;
