export DATABASE_URL=postgresql://$PGUSER:$PGPASSWORD@$PGHOST:$PGPORT/$PGDATABASE
PATH=$libraries/node_modules/.bin:$PATH
ln -s "$libraries/node_modules" .

drizzle-kit generate --name plans
bash -e track.sh
cat later-schema.ts >>schema.ts
rm later-schema.ts
drizzle-kit push
expect_tracked plans subscriptions
drizzle-kit push | tee push.out
grep -q 'No changes detected' push.out

oxlint --deny-warnings ./*.ts
tsc
node --test built/page.test.js
