"""Empties the test database between tests."""

from django.apps import apps
from django.contrib.auth.models import Permission
from django.contrib.contenttypes.models import ContentType
from django.db import connection, transaction

from feed.moderators import create_group

# No test changes these, and making them again is most of what Django's `flush` costs.
KEPT = {Permission._meta.db_table, ContentType._meta.db_table}


def empty_tables():
    """Leave what `migrate` leaves. On a few rows, DELETE is much quicker than TRUNCATE."""
    tables = set(connection.introspection.django_table_names(only_existing=True, include_views=False))
    with transaction.atomic(), connection.cursor() as cursor:
        for table in sorted(tables - KEPT):
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
        create_group(apps.get_app_config("feed"), connection.alias)
