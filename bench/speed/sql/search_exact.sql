SELECT id FROM mem_search(%(container)s, %(query)s, embedding => %(vector)s::vector, options => '{"exact": true}')
