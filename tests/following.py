"""A database with a table to follow."""

TICKETS = """
CREATE TABLE tickets (id integer PRIMARY KEY, customer text, body text, status text DEFAULT 'open', at timestamptz)
"""


def install(connect, url_of):
    """The extension and the table `tickets`, owned by the ordinary role. Returns that role's client."""
    admin = connect(url=url_of("postgres"))
    admin.run("CREATE EXTENSION memory CASCADE")
    admin.run("GRANT CREATE ON SCHEMA public TO app")
    admin.call("mem_grant", "app", "c*", "admin")
    app = connect(url=url_of("app"))
    app.run(TICKETS)
    return app


def stored(app):
    app.run("CALL mem_work()")
    return {row.custom_id: (row.container, row.content) for row in app.rows("SELECT * FROM memory.documents")}


def follow(app, **options):
    app.call("mem_follow", "tickets", "body", "customer", options=options)
