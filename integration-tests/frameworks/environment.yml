channels: [conda-forge]
dependencies:
  - python=3.12
  - alembic=1.18.4
  - django=6.0.3
  - mypy=1.20.0
  - psycopg=3.3.3
  - ruff=0.16.9
  - sqlalchemy=2.1.4
