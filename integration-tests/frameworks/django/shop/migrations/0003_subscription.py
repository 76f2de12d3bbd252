from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("shop", "0002_history"),)
    operations = (
        migrations.RenameField("Plan", "cost", "price"),
        migrations.AlterField("Plan", "name", models.CharField(max_length=80)),
        migrations.CreateModel(
            "Subscription",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("customer", models.TextField()),
                ("plan", models.ForeignKey("shop.plan", models.CASCADE)),
            ],
        ),
    )
