from django.http import HttpRequest, HttpResponse
from django.urls import path

from shop.models import Plan


def reprice(request: HttpRequest, price: int) -> HttpResponse:
    Plan.objects.update(price=price)
    return HttpResponse()


def remove(request: HttpRequest) -> HttpResponse:
    Plan.objects.get().delete()
    return HttpResponse()


urlpatterns = [path("price/<int:price>", reprice), path("remove", remove)]
