WITH writing AS (UPDATE memory_store.routes SET nothing = NULL WHERE container = $1) SELECT * FROM {call}
