from providers.models.connections import MAX_MODEL_ID_LENGTH, Connection, NamesModel, UsesModel
from providers.models.pool import OfferedModel, PooledConnection
from providers.models.stated_facts import Correction, ListedModel, Observation
from providers.models.table import RefreshedTable

__all__ = [
    "MAX_MODEL_ID_LENGTH",
    "Connection",
    "Correction",
    "ListedModel",
    "NamesModel",
    "Observation",
    "OfferedModel",
    "PooledConnection",
    "RefreshedTable",
    "UsesModel",
]
