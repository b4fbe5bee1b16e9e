-- A pattern is a container's name, or a prefix followed by *.

CREATE TABLE memory_store.grants (
    pattern text COLLATE "C" NOT NULL,
    role regrole NOT NULL,
    -- Each node of a cluster numbers its roles for itself, so the workers go by this.
    role_name text COLLATE "C" NOT NULL,
    access text NOT NULL CHECK (access IN ('read', 'write', 'admin')),
    PRIMARY KEY (pattern, role_name)
);

-- For prefixes only. A container's own settings are stored with it.
CREATE TABLE memory_store.settings (
    pattern text COLLATE "C" PRIMARY KEY,
    settings jsonb NOT NULL
);

CREATE TABLE memory_store.models (
    id smallint PRIMARY KEY,
    name text NOT NULL,
    dimensions integer NOT NULL,
    endpoint text,
    -- What all of the model's vectors share. It is taken away from each before it is stored or compared.
    centre float8[],
    -- With none active, the built-in model is.
    is_active boolean NOT NULL DEFAULT false
);
INSERT INTO memory_store.models VALUES (0, 'all-MiniLM-L6-v2', 384);

-- The number left behind by a dropped role could be another role's on the server that restores it.
SELECT pg_extension_config_dump('memory_store.grants', 'WHERE role IN (SELECT oid FROM pg_catalog.pg_roles)');
SELECT pg_extension_config_dump('memory_store.settings', '');
SELECT pg_extension_config_dump('memory_store.models', 'WHERE id <> 0');
