-- How a project's sandboxes differ from the default, if they do.
CREATE TABLE sandbox_options (
    project_id text COLLATE "C" PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    network    boolean NOT NULL,
    runtime    text NOT NULL CHECK (runtime IN ('bubblewrap', 'podman', 'docker')),
    image      text NOT NULL,
    memory_mib integer NOT NULL,
    cpus       double precision NOT NULL,
    processes  integer NOT NULL
);

-- Tool calls ask which of the server's directories are projects, and who can write there.
CREATE INDEX projects_on_host ON projects (path) WHERE kind = 'host';
CREATE INDEX project_members_project ON project_members (project_id);

-- Whether work in a host project is in, or above, a directory that a non-administrator
-- can write. As a function it is planned once, also where statements are not prepared.
CREATE FUNCTION others_write_near(project text, work_dir text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM projects own, projects h
        WHERE own.id = project AND own.kind = 'host' AND h.kind = 'host'
          AND (starts_with(h.path || '/', rtrim(own.path, '/') || '/') OR starts_with(h.path || '/', rtrim(work_dir, '/') || '/')
            OR starts_with(work_dir || '/', h.path || '/'))
          AND EXISTS (SELECT FROM project_members m JOIN accounts a ON a.id = m.account_id WHERE m.project_id = h.id AND NOT a.admin));
END $$;
