from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.models import User
from fights.models import Fight, Fighter


def fights_matching(user: User, query: str) -> QuerySet[Fight]:
    """The user's own that hold every word, in the question or in a fighter's name, model or position."""
    fights = Fight.objects.owned_by(user).select_related("run")
    for word in query.split():
        in_fighter = Q(name__icontains=word) | Q(model_id__icontains=word) | Q(position__icontains=word)
        fighters = Fighter.objects.filter(in_fighter, fight=OuterRef("pk"))
        fights = fights.filter(Q(topic__icontains=word) | Exists(fighters))
    return fights.order_by("-created_at")
