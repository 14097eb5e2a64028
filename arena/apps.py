from django.apps import AppConfig


class ArenaConfig(AppConfig):
    name = "arena"

    def ready(self) -> None:
        from arena.chats.driver import ChatDriver
        from arena.promptsets import marks
        from arena.promptsets.answering import AnswerDriver
        from arena.promptsets.grading import JudgeDriver
        from common import jobs
        from streams import drivers

        drivers.register(ChatDriver)
        drivers.register(AnswerDriver)
        drivers.register(JudgeDriver)
        jobs.register(marks.JOB, jobs.Kind(marks.mark_waiting, give_up=marks.give_up))
