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
