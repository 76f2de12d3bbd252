import { integer, pgTable, serial, text } from "drizzle-orm/pg-core";

export const plans = pgTable("plans", {
  id: serial().primaryKey(),
  name: text().notNull(),
  price: integer().notNull(),
});
