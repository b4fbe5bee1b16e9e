-- A pattern is a container's name, or a prefix followed by *.

CREATE TABLE memory_store.grants (
    pattern text COLLATE "C" NOT NULL,
    role regrole NOT NULL,
    -- Each node of a cluster numbers its roles for itself, so the workers go by this.
    role_name text COLLATE "C" NOT NULL,
    access text NOT NULL CHECK (access IN ('read', 'write', 'admin')),
    PRIMARY KEY (pattern, role_name)
);
CREATE INDEX ON memory_store.grants (role, role_name);
CREATE INDEX ON memory_store.grants (role_name, role);

-- For prefixes only. A container's own settings are stored with it.
CREATE TABLE memory_store.settings (
    pattern text COLLATE "C" PRIMARY KEY,
    settings jsonb NOT NULL
);

-- The embedding models of endpoints. The built-in one, number 0, has no row.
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

