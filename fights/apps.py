from django.apps import AppConfig
from django.conf import settings
from django.contrib.auth.signals import user_logged_in
from django.db.models.signals import pre_delete


class FightsConfig(AppConfig):
    name = "fights"

    def ready(self) -> None:
        from allauth.account.signals import user_signed_up

        from fights import orders
        from fights.debate.driver import FightDriver
        from fights.ledger.driver import LedgerDriver
        from fights.ledger.order import LedgerOrder
        from fights.memos.driver import MemoDriver
        from fights.memos.writing import MemoOrder
        from fights.public import held_votes
        from fights.public.votes import forget_voter
        from fights.setup.proposals import SidesDriver
        from fights.verdicts.driver import PanelDriver
        from fights.verdicts.panels import PanelOrder
        from streams import drivers

        drivers.register(FightDriver)
        drivers.register(SidesDriver)
        drivers.register(LedgerDriver)
        drivers.register(PanelDriver)
        drivers.register(MemoDriver)
        orders.register(LedgerOrder)
        orders.register(PanelOrder)
        orders.register(MemoOrder)
        pre_delete.connect(forget_voter, sender=settings.AUTH_USER_MODEL)
        user_signed_up.connect(held_votes.keep_for_new_account)
        user_logged_in.connect(held_votes.cast_at_sign_in)
