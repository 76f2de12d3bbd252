from datetime import UTC, datetime
from io import StringIO

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client, TestCase

from shop.history import as_of, versions
from shop.models import Plan, Subscription
from shop.testing import HistoryTestCase


class CommittedTest(HistoryTestCase):
    """Every test makes plan 1, so each would see the versions of the one before if they were left."""

    def setUp(self) -> None:
        super().setUp()
        self.plan = Plan.objects.create(pk=1, name="basic", price=10)
        self.subscription = Subscription.objects.create(pk=1, customer="cy", plan=self.plan)
        self.then = datetime.now(UTC)

    def test_each_request_has_its_own_actor(self) -> None:
        self.client.force_login(User.objects.create_user("o'hara"))
        self.client.post("/price/11")
        Client().post("/price/12")
        self.client.post("/price/13")
        Plan.objects.update(price=14)
        self.assertEqual(
            [(version["price"], version["actor"]) for version in versions(self.plan)],
            [(10, None), (11, "o'hara"), (12, None), (13, "o'hara"), (14, None)],
        )

    def test_a_cascade_is_signed_in_a_table_that_was_made_later(self) -> None:
        self.client.force_login(User.objects.create_user("ann"))
        self.client.post("/remove")
        with connection.cursor() as cursor:
            cursor.execute("SELECT hindsight_closed_actor FROM shop_subscription FOR SYSTEM_TIME ALL")
            self.assertEqual(cursor.fetchall(), [("ann",)])

    def test_the_past_leaves_the_present_alone(self) -> None:
        Plan.objects.update(price=20)
        prices = Subscription.objects.values_list("plan__price", flat=True)
        self.assertEqual(list(prices), [20])
        with transaction.atomic():
            self.assertEqual(as_of(self.then, prices), [10])
            plan = Plan.objects.get()
            plan.name = "plus"
            plan.save()
        self.assertEqual(
            [(version["name"], version["price"]) for version in versions(plan)],
            [("basic", 10), ("basic", 20), ("plus", 20)],
        )
        with self.assertRaises(TypeError):
            as_of(self.then, Plan.objects.all())

    def test_a_login_leaves_no_version_and_no_password(self) -> None:
        user = User.objects.create_user("ann", password="secret")
        self.assertTrue(self.client.login(username="ann", password="secret"))
        self.assertEqual([(version["username"], version["password"]) for version in versions(user)], [("ann", None)])


class RolledBackTest(TestCase):
    def test_it_makes_no_versions(self) -> None:
        self.assertEqual(versions(Plan.objects.create(pk=2, name="basic", price=10)), [])

    def test_inspectdb_sees_no_history(self) -> None:
        models = StringIO()
        call_command("inspectdb", stdout=models)
        self.assertIn("shop_plan", models.getvalue())
        self.assertNotIn("dbt_", models.getvalue())
