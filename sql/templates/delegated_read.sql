SELECT * FROM {call} WHERE NOT EXISTS (SELECT FROM memory_store.routes WHERE container = $1)
