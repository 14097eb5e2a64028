from django.apps import AppConfig


class ArenaConfig(AppConfig):
    name = "arena"

    def ready(self) -> None:
        from arena.chats.driver import ChatDriver
        from arena.promptsets.driver import PromptSetDriver
        from streams import drivers

        drivers.register(ChatDriver)
        drivers.register(PromptSetDriver)
