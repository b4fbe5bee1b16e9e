-- Nothing that a customer said is kept for more than 90 days. The handbook is outside this prefix.
SELECT mem_configure('customer:*', '{"erase_after_days": 90}');

-- Who "I" is in each container. Run the same for a customer who signs up.
SELECT mem_configure('customer:' || id, jsonb_build_object('user_name', name)) FROM customers;

-- The mail, under its subject.
SELECT mem_follow('tickets', $$concat_ws(E'\n', subject, body_html)$$, 'customer_id',
    '{"name": "mail", "prefix": "customer:", "time_column": "opened_at", "metadata_columns": ["opened_at"]}');

-- Its status, as a sentence that is replaced whenever the status changes.
SELECT mem_follow('tickets', $$format('Ticket %s, "%s", is %s.', id, subject, status)$$, 'customer_id',
    '{"name": "status", "prefix": "customer:", "time_column": "updated_at", "extract_facts": false}');

-- Comments belong to their ticket's customer. What an agent says of themselves is not about the customer.
SELECT mem_follow('comments', 'body', '(SELECT customer_id FROM tickets WHERE tickets.id = comments.ticket_id)',
    jsonb_build_object(
        'prefix', 'customer:',
        'time_column', 'created_at',
        'speaker_column', 'agent',
        'role_column', $$CASE WHEN agent IS NULL THEN 'user' ELSE 'assistant' END$$,
        'where', 'NOT is_internal'));

SELECT mem_follow('handbook', $$concat_ws(E'\n', '# ' || title, markdown)$$, $$'handbook'$$,
    '{"name": "page", "extract_facts": false}');
