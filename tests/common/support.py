from django.db.models.functions import Now

from common import jobs
from common.models import Job


def run_jobs():
    """As a worker would, once every rest is over."""
    Job.objects.filter(holder=None).update(not_before=Now())
    jobs.run_due()


def let_leases_lapse():
    Job.objects.update(not_before=Now())
