"""Gives Twisted the faster event loop. It must be imported before Daphne, which would install its own."""

from twisted.internet import asyncioreactor

from streams.engine.worker import new_event_loop

loop = new_event_loop()
asyncioreactor.install(loop)
