PATH=$libraries/python/bin:$PATH
lint_python
bash -e check.sh
python -m unittest
alembic downgrade base
alembic upgrade head
expect_tracked plans subscriptions
