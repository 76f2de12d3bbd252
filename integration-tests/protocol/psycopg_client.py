"""psycopg 3 on a tracked table. It connects as the PG* variables say."""

import decimal
import threading
import unittest

import psycopg


class PsycopgTest(unittest.TestCase):
    def setUp(self):
        self.db = psycopg.connect(autocommit=True)
        self.addCleanup(self.db.close)
        self.db.execute("CREATE TABLE py (id int PRIMARY KEY, price numeric, note text)")
        self.addCleanup(self.db.execute, "DROP TABLE py; DROP TABLE py_snapshot")
        self.db.execute("ALTER TABLE py ADD SYSTEM VERSIONING")

    def versions(self):
        return self.db.execute("SELECT count(*) FROM py FOR SYSTEM_TIME ALL").fetchone()[0]

    def test_prepared_binary_writes_and_a_time_as_a_parameter(self):
        self.db.execute("INSERT INTO py VALUES (1, 0)")
        times = []
        for price in range(1, 9):
            written = self.db.execute(
                "UPDATE py SET price = %s RETURNING id, price", [decimal.Decimal(price)], binary=True
            )
            self.assertEqual((written.statusmessage, written.fetchall()), ("UPDATE 1", [(1, price)]))
            times.append(self.db.execute("SELECT clock_timestamp()").fetchone()[0])
        past = "SELECT price FROM py FOR SYSTEM_TIME AS OF %s"
        self.assertEqual([self.db.execute(past, [at]).fetchone()[0] for at in times], list(range(1, 9)))

    def test_a_pipeline_commits_whole_or_not_at_all(self):
        insert = "INSERT INTO py (id) VALUES (%s)"
        with self.db.cursor() as cursor:
            cursor.executemany(insert, [(i,) for i in range(500)])
            self.assertEqual(cursor.rowcount, 500)
            with self.assertRaises(psycopg.errors.UniqueViolation):
                cursor.executemany(insert, [(1000,), (1,), (1001,)])
        self.assertEqual(self.versions(), 500)

    def test_savepoints_and_a_server_side_cursor(self):
        with self.db.transaction():
            self.db.execute("INSERT INTO py (id) SELECT generate_series(1, 250)")
            with self.db.transaction():
                self.db.execute("DELETE FROM py")
                raise psycopg.Rollback()
        with self.db.transaction(), self.db.cursor("past") as cursor:
            cursor.execute("SELECT id FROM py FOR SYSTEM_TIME AS OF now() ORDER BY id")
            self.assertEqual([row[0] for row in cursor], list(range(1, 251)))

    def test_binary_copy(self):
        with self.db.cursor().copy("COPY py (id, note) FROM STDIN (FORMAT binary)") as copy:
            copy.set_types(["int4", "text"])
            copy.write_row((1, "naïve"))
        with self.db.cursor().copy("COPY (SELECT note FROM py FOR SYSTEM_TIME ALL) TO STDOUT") as copy:
            self.assertEqual(list(copy.rows()), [("naïve",)])

    def test_another_encoding(self):
        with psycopg.connect(autocommit=True, client_encoding="WIN1251") as russian:
            russian.execute("INSERT INTO py VALUES (1, 1, 'память')")
        self.assertEqual(self.db.execute("SELECT note FROM py_snapshot").fetchall(), [("память",)])

    def test_an_idle_listener_is_notified(self):
        with psycopg.connect(autocommit=True) as listener:
            listener.execute("LISTEN prices")
            self.db.execute("INSERT INTO py (id) VALUES (1); NOTIFY prices, 'changed'")
            notifications = listener.notifies()
            self.assertEqual(next(notifications).payload, "changed")
            notifications.close()

    def test_cancel(self):
        def cancel_once_asleep():
            with psycopg.connect(autocommit=True) as other:
                while not other.execute("SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'").rowcount:
                    pass
            self.db.cancel()

        canceller = threading.Thread(target=cancel_once_asleep)
        canceller.start()
        with self.assertRaises(psycopg.errors.QueryCanceled):
            self.db.execute("INSERT INTO py (id) SELECT 1 FROM pg_sleep(60)")
        canceller.join()
        self.assertEqual(self.versions(), 0)


unittest.main()
