from django.apps import apps
from django.contrib.auth.models import Group
from django.core.management import call_command

from tests.support.database import empty_tables
from tests.support.transcripts import finished_fight


def row_counts():
    return {
        model._meta.label: model._base_manager.count() for model in apps.get_models(include_auto_created=True)
    }


def test_the_quick_reset_between_tests_leaves_what_a_flush_leaves(user):
    finished_fight(user)
    user.groups.add(Group.objects.create(name="Readers"))

    empty_tables()
    left = row_counts()
    call_command("flush", interactive=False, verbosity=0)

    assert left == row_counts()
