import pytest
from django.test import Client

from accounts.models import User
from tests.streams.money.support import offer, pooled_connection


@pytest.fixture
def pooled(transactional_db, provider):
    """Offers pooled/alpha and pooled/beta. Input is free, and an output token costs a cent."""
    connection = pooled_connection(provider)
    offer(connection, "alpha")
    offer(connection, "beta")
    return connection


@pytest.fixture
def staff(transactional_db):
    client = Client()
    client.user = User.objects.create_superuser("operator")
    client.force_login(client.user)
    return client
