"""Maps memory.memories as an ORM class. Usage: python with_sqlalchemy.py URL"""

import sys
import uuid

from sqlalchemy import FetchedValue, create_engine, func, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column


class Base(DeclarativeBase):
    pass


class Memory(Base):
    __tablename__ = "memories"
    __table_args__ = ({"schema": "memory"},)

    container: Mapped[str] = mapped_column(primary_key=True)
    # Each version has a new id, so the key is root_id, which stays.
    root_id: Mapped[uuid.UUID] = mapped_column(primary_key=True, server_default=FetchedValue())
    version: Mapped[int] = mapped_column(server_default=FetchedValue(), server_onupdate=FetchedValue())
    content: Mapped[str]


with Session(create_engine(sys.argv[1].replace("postgresql:", "postgresql+psycopg:", 1))) as session:
    plan = Memory(container="user:omar", content="Omar is on the Basic plan.")
    session.add(plan)
    session.commit()

    plan.content = "Omar is on the Pro plan."
    session.commit()
    print(f"version {plan.version}: {plan.content}")

    hits = func.mem_search("user:omar", "which plan?").table_valued("content")
    print(session.scalars(select(hits.c.content)).all())
