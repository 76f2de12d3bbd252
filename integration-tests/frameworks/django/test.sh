PATH=$libraries/python/bin:$PATH
lint_python
bash -e check.sh
expect_tracked shop_plan shop_subscription auth_user
python manage.py migrate shop 0001
python manage.py migrate
expect_tracked shop_plan shop_subscription
