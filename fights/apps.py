from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import pre_delete


class FightsConfig(AppConfig):
    name = "fights"

    def ready(self) -> None:
        from fights import orders
        from fights.debate.driver import FightDriver
        from fights.ledger.driver import LedgerDriver
        from fights.public.votes import forget_voter
        from fights.verdicts.driver import PanelDriver
        from fights.verdicts.panels import PanelOrder
        from streams import drivers

        drivers.register(FightDriver)
        drivers.register(LedgerDriver)
        drivers.register(PanelDriver)
        orders.register(PanelOrder)
        pre_delete.connect(forget_voter, sender=settings.AUTH_USER_MODEL)
