-- The application, which knows nothing of memory. Everyone in it is invented.

CREATE TABLE customers (id bigint PRIMARY KEY, name text NOT NULL, email text NOT NULL, plan text NOT NULL);

CREATE TABLE tickets (
    id bigint PRIMARY KEY,
    customer_id bigint NOT NULL REFERENCES customers ON DELETE CASCADE,
    subject text NOT NULL,
    body_html text NOT NULL,
    status text NOT NULL,
    opened_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL
);

-- A comment without an agent is the customer's.
CREATE TABLE comments (
    id bigint PRIMARY KEY,
    ticket_id bigint NOT NULL REFERENCES tickets ON DELETE CASCADE,
    agent text,
    is_internal boolean NOT NULL,
    body text NOT NULL,
    created_at timestamptz NOT NULL
);

CREATE TABLE handbook (slug text PRIMARY KEY, title text NOT NULL, markdown text NOT NULL);

INSERT INTO customers VALUES
    (1, 'Omar Haddad', 'omar.haddad@example.com', 'Pro'),
    (2, 'Mei Tanaka', 'mei@example.org', 'Basic'),
    (3, 'Jonas Berg', 'jonas@example.net', 'Pro');

INSERT INTO tickets
SELECT id, customer_id, subject, body_html, status, now() - opened * interval '1 day', now() - updated * interval '1 day'
FROM (VALUES
    (1, 1, 'Kettle leaks', '<html><head><style>p { margin: 0 }</style></head><body><p>Hello,</p>
        <p>My K200 kettle leaks at the handle &amp; the base gets wet. I live in Leeds.</p>
        <blockquote>On Monday the newsletter wrote: I love our new toasters.</blockquote></body></html>', 'open', 20, 3),
    (2, 1, 'Wrong invoice', '<p>Invoice INV-2291 charges me twice for the grinder.</p>', 'closed', 70, 68),
    (3, 1, 'Lost parcel', '<p>The parcel with my waffle iron never arrived.</p>', 'closed', 200, 190),
    (4, 2, 'Water under the kettle', '<div>Water drips from my kettle whenever I pour.<br>
        Omar Haddad recommended your shop to me. I drink green tea every day.</div>', 'open', 6, 6),
    (5, 3, 'Toaster lever', '<p>The lever of my toaster sticks. My son Omar burnt his finger on it.</p>', 'open', 2, 2)
) AS given (id, customer_id, subject, body_html, status, opened, updated);

INSERT INTO comments
SELECT id, ticket_id, agent, is_internal, body, now() - age * interval '1 day'
FROM (VALUES
    (1, 1, 'Priya', false, 'Sorry about that. I have ordered a new seal for you.', 19),
    (2, 1, 'Priya', true, 'Do not offer a voucher: the supplier is disputing these.', 19),
    (3, 1, NULL, false, 'I moved to Ghent last week. Please send it there.', 3),
    (4, 5, 'Tom', false, 'I live in Oslo too, so I can collect the toaster myself.', 1),
    (5, 1, NULL, false, 'The kettle is dripping again this morning.', 2)
) AS given (id, ticket_id, agent, is_internal, body, age);

INSERT INTO handbook VALUES
    ('warranty', 'Warranty', '
| Product | Warranty | If it fails |
|---|---|---|
| K200 kettle | 3 years | Replace it free of charge |
| T40 toaster | 2 years | Repair it |
| G10 grinder | 1 year | Refund it |'),
    ('shipping', 'Shipping', '
| Destination | Days | Price |
|---|---|---|
| United Kingdom | 2 | Free |
| Belgium | 4 | 6 euros |');
