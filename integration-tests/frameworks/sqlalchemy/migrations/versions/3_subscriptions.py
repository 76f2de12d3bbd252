from alembic import op
from sqlalchemy import Column, ForeignKey, Integer

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.alter_column("plans", "cost", new_column_name="price")
    op.create_table(
        "subscriptions",
        Column("id", Integer, primary_key=True),
        Column("plan_id", Integer, ForeignKey("plans.id"), nullable=False),
    )


def downgrade() -> None:
    op.drop_table("subscriptions")
    op.alter_column("plans", "price", new_column_name="cost")
