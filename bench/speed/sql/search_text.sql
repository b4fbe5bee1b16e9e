SELECT content, score, message_id FROM mem_search(%s, %s, asked_at => %s, include_forgotten => true)
