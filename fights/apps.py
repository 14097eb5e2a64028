from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import pre_delete


class FightsConfig(AppConfig):
    name = "fights"

    def ready(self) -> None:
        from fights.debate.driver import FightDriver
        from fights.ledger.driver import LedgerDriver
        from fights.public.votes import forget_voter
        from streams import drivers

        drivers.register(FightDriver)
        drivers.register(LedgerDriver)
        pre_delete.connect(forget_voter, sender=settings.AUTH_USER_MODEL)
