SELECT ARRAY[{texts}] AS "followed key" FROM {table} WHERE {range} ORDER BY {columns} LIMIT {limit}
