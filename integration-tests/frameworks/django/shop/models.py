from django.db import models


class Plan(models.Model):
    name = models.CharField(max_length=80)
    price = models.IntegerField()


class Subscription(models.Model):
    customer = models.TextField()
    plan = models.ForeignKey(Plan, models.CASCADE)
