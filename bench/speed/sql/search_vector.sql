SELECT id, content, score FROM mem_search(%(container)s, %(query)s, embedding => %(vector)s::vector)
