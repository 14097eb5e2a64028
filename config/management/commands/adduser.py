import secrets
from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError

from accounts.models import User
from common import usage
from config import database
from streams.money import credits


class Command(BaseCommand):
    help = usage.HELP["adduser"]

    def add_arguments(self, parser: ArgumentParser) -> None:
        usage.add_arguments("adduser", parser)

    @database.errors_in_one_line()
    def handle(self, *args: Any, username: str, **options: Any) -> None:
        if User.objects.filter(username__iexact=username).exists():
            raise CommandError("That username is taken.")
        user, password = User(username=username), secrets.token_urlsafe(15)
        user.set_password(password)
        try:
            user.full_clean()
        except ValidationError as error:
            raise CommandError(error.messages[0]) from None
        user.save()
        credits.welcome(user)
        self.stdout.write(f"{user.username} can sign in with the password {password}")
