import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import { eq } from "drizzle-orm";
import { reset } from "./cleaning.js";
import { db } from "./db.js";
import { asActor, asOf, planVersions } from "./history.js";
import { plans, subscriptions } from "./schema.js";

// Every test makes plan 1, so each would see the versions of the one before if they were left.
beforeEach(async () => {
  await reset();
  await db.transaction(async (tx) => {
    await tx.insert(plans).values({ name: "basic", price: 10 });
    await tx.insert(subscriptions).values({ plan: 1 });
  });
});

after(() => db.$client.end());

void test("requests that share connections keep their own actors", async () => {
  const prices = [11, 12, 13, 14, 15];
  await Promise.all(prices.map((price) => asActor(`o'${price}`, (tx) => tx.update(plans).set({ price }))));
  await db.update(plans).set({ price: 16 });
  const versions = (await planVersions(1)).toSorted((a, b) => a.price - b.price);
  assert.deepEqual(
    versions.map((version) => version.actor),
    [null, ...prices.map((price) => `o'${price}`), null],
  );
});

void test("the past leaves the present alone", async () => {
  await db.update(plans).set({ price: 20 });
  const [first, second, ...others] = await planVersions(1);
  assert.ok(first && second);
  assert.deepEqual([first.until, second.until, others], [second.since, null, []]);

  const priceAt = (moment: Date | string) =>
    asOf(moment, (tx) =>
      tx.select({ price: plans.price }).from(subscriptions).innerJoin(plans, eq(plans.id, subscriptions.plan)),
    );
  assert.deepEqual(await priceAt(first.since), [{ price: 10 }]);
  assert.deepEqual(await priceAt(second.since), [{ price: 20 }]);
  assert.deepEqual(await priceAt(new Date(Date.now() + 1)), [{ price: 20 }]);
  await assert.rejects(
    asOf(first.since, (tx) => tx.delete(subscriptions)),
    (error: Error) => String(error.cause).includes("hindsight.as_of"),
  );
  assert.deepEqual(await db.select({ price: plans.price }).from(plans), [{ price: 20 }]);
});
