for database in shop thin liquibase; do
  createdb "$database"
done
classes=".:$libraries/jars/*:$repository/driver/target/hindsight-jdbc.jar"
javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -Xlint:all,-path -Werror -proc:none -parameters -cp "$classes" shop/*.java
PGPORT=$direct THIN_URL=$thin java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms512m -cp "$classes" \
  org.junit.platform.console.ConsoleLauncher execute --select-package shop --fail-if-no-tests --disable-banner
for database in shop thin liquibase; do
  PGDATABASE=$database expect_tracked plan subscription
done
