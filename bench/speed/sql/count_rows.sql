SELECT (SELECT count(*) FROM memory.chunks WHERE container = %(container)s)
     + (SELECT count(*) FROM memory.versions WHERE container = %(container)s) AS count
