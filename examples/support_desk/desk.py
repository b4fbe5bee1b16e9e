"""What a support desk asks of memory. Usage: python desk.py URL"""

import sys
from pathlib import Path
from typing import Any

import psycopg

Connection = psycopg.Connection[Any]
Rows = list[tuple[Any, ...]]


def set_up(db: Connection) -> None:
    for name in ("application.sql", "memory.sql"):
        db.execute(Path(__file__).with_name(name).read_bytes())
    # The background worker does this unasked, where the library is preloaded.
    db.execute("CALL mem_work()")


def context_for_reply(db: Connection, customer: int, message: str) -> str:
    """What to put in the prompt: this customer's history, and the handbook."""
    query = """SELECT mem_context(%s, %s, options => '{"also": ["handbook"]}')"""
    return str(db.execute(query, [f"customer:{customer}", message]).fetchall()[0][0])


def search_all_customers(db: Connection, question: str) -> Rows:
    query = """
        SELECT c.name, h.content
        FROM mem_search('customer:*', %s, min_score => 0.6) h JOIN customers c ON h.container = 'customer:' || c.id
        ORDER BY h.score DESC"""
    return db.execute(query, [question]).fetchall()


def open_tickets_about(db: Connection, topic: str) -> Rows:
    """The label keeps out comments, whose ids are also tickets' ids."""
    query = """
        SELECT DISTINCT t.id, t.subject, c.name, c.plan
        FROM mem_search('customer:*', %s, k => 100, min_score => 0.6) h
        JOIN tickets t ON t.id = (h.metadata ->> 'id')::bigint
        JOIN customers c ON c.id = t.customer_id
        WHERE h.custom_id LIKE 'tickets.mail:%%' AND t.status = 'open'
        ORDER BY t.id"""
    return db.execute(query, [topic]).fetchall()


def erase_customer(db: Connection, customer: int) -> Rows:
    """Erases their rows, their container, and what memory holds of them in other customers' words."""
    with db.transaction():
        ((name,),) = db.execute("DELETE FROM customers WHERE id = %s RETURNING name", [customer]).fetchall()
        db.execute(
            "SELECT mem_erase_container(container) FROM memory.containers WHERE container = %s",
            [f"customer:{customer}"],
        )
        db.execute("""SELECT mem_configure(%s, '{"user_name": null}')""", [f"customer:{customer}"])
        query = "SELECT container, kind, count FROM mem_erase_matching('customer:*', %s, dry_run => false)"
        return db.execute(query, [name]).fetchall()


if __name__ == "__main__":
    with psycopg.connect(sys.argv[1], autocommit=True) as db:
        set_up(db)
        print("Context for a reply to Omar:", context_for_reply(db, 1, "Is my kettle still under warranty?"), sep="\n")
        print("\nWho has a leaking kettle?", *search_all_customers(db, "leaking kettle"), sep="\n")
        print("\nOpen tickets about it:", *open_tickets_about(db, "leaking kettle"), sep="\n")
        print("\nOmar asks to be erased. Outside his own container, this went:", *erase_customer(db, 1), sep="\n")
