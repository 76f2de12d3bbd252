from alembic import op
from sqlalchemy import Column, Integer, String

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "plans",
        Column("id", Integer, primary_key=True),
        Column("name", String, nullable=False),
        Column("cost", Integer, nullable=False),
    )


def downgrade() -> None:
    op.drop_table("plans")
