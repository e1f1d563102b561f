-- name: Site :one
SELECT p.kind, p.path, o.network, o.runtime, o.image, o.memory_mib, o.cpus, o.processes,
    ARRAY(SELECT h.path FROM projects h WHERE h.kind = 'host' ORDER BY h.path)::text[] AS host_paths
FROM projects p
JOIN project_members m ON m.project_id = p.id AND m.account_id = @account_id
JOIN accounts a ON a.id = m.account_id AND NOT a.disabled
LEFT JOIN sandbox_options o ON o.project_id = p.id
WHERE p.id = @project_id AND NOT p.closed;

-- name: Options :one
SELECT network, runtime, image, memory_mib, cpus, processes FROM sandbox_options WHERE project_id = @project_id;

-- name: SetOptions :exec
INSERT INTO sandbox_options (project_id, network, runtime, image, memory_mib, cpus, processes)
VALUES (@project_id, @network, @runtime, @image, @memory_mib, @cpus, @processes)
ON CONFLICT (project_id) DO UPDATE SET network = excluded.network, runtime = excluded.runtime, image = excluded.image,
    memory_mib = excluded.memory_mib, cpus = excluded.cpus, processes = excluded.processes;

-- name: Runtimes :many
SELECT DISTINCT runtime FROM sandbox_options WHERE runtime <> 'bubblewrap' ORDER BY runtime;
