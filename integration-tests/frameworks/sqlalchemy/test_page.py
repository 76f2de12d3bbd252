from datetime import UTC, datetime
from typing import Any
from unittest import TestCase

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from cleaning import reset
from filters import include_name
from history import as_of, plan_versions
from models import Base, Plan, Subscription, engine


def versions(*columns: str) -> list[tuple[Any, ...]]:
    with Session(engine) as session:
        return [tuple(version[column] for column in columns) for version in plan_versions(session, 1)]


class PageTest(TestCase):
    """Every test makes plan 1, so each would see the versions of the one before if they were left."""

    def setUp(self) -> None:
        reset(engine)
        with Session(engine) as session, session.begin():
            session.add(Subscription(plan=Plan(name="basic", price=10)))
        self.then = datetime.now(UTC)

    def test_each_session_has_its_own_actor(self) -> None:
        with Session(engine, info={"actor": "o'hara"}) as session:
            session.execute(update(Plan).values(price=0))
            session.rollback()
            session.get_one(Plan, 1).price = 11
            session.commit()
            session.execute(update(Plan).values(price=12))
            session.commit()
        with Session(engine) as session, session.begin():
            session.get_one(Plan, 1).price = 13
        self.assertEqual(versions("price", "actor"), [(10, None), (11, "o'hara"), (12, "o'hara"), (13, None)])

    def test_the_past_leaves_the_present_alone(self) -> None:
        with Session(engine) as session:
            plan = session.get_one(Plan, 1)
            plan.price = 20
            session.commit()
            with as_of(engine, self.then) as past:
                old = past.get_one(Subscription, 1).plan
                self.assertEqual((old.price, plan.price), (10, 20))
            session.merge(old).name = "plus"
            session.commit()
        self.assertEqual(versions("name", "price"), [("basic", 10), ("basic", 20), ("plus", 20)])

    def test_the_past_cannot_be_written(self) -> None:
        with as_of(engine, self.then) as past, self.assertRaisesRegex(DBAPIError, "hindsight.as_of"):
            past.get_one(Plan, 1).price = 0
            past.flush()

    def test_tables_that_are_made_again_keep_their_history(self) -> None:
        Base.metadata.drop_all(engine)
        Base.metadata.create_all(engine)
        with Session(engine) as session, session.begin():
            session.add(Plan(name="new", price=5))
        self.assertEqual(versions("name"), [("basic",), ("new",)])

    def test_autogenerate_over_all_schemas_needs_the_filter(self) -> None:
        def differences(**options: Any) -> Any:
            with engine.connect() as connection:
                context = MigrationContext.configure(connection, opts={"include_schemas": True, **options})
                return compare_metadata(context, Base.metadata)

        self.assertIn("public_history", str(differences()))
        self.assertEqual(differences(include_name=include_name), [])
