
export const subscriptions = pgTable("subscriptions", {
  id: serial().primaryKey(),
  plan: integer()
    .notNull()
    .references(() => plans.id),
});
