import pytest
from django.contrib.auth.models import Group
from django.test import Client

from accounts.models import User
from fights.public import publishing
from tests.support.transcripts import finished_fight


@pytest.fixture
def published(user):
    def make(*args, owner=user, **fields):
        fight = finished_fight(owner, *args, **fields)
        publishing.publish(fight)
        return fight

    return make


@pytest.fixture
def fight(published):
    return published()


@pytest.fixture
def moderator(transactional_db):
    client = Client()
    client.user = User.objects.create_user("mod", is_staff=True)
    client.user.groups.add(Group.objects.get(name="Moderators"))
    client.force_login(client.user)
    return client
