import asyncio
from typing import Any


class FinishesPosts:
    """Lets a POST run to its end when the browser hangs up, as it does on the second click of two.

    Django would let the view go on but cancel the middleware, which saves the session and the form's answer.
    """

    def __init__(self, application: Any) -> None:
        self.application = application
        self.running: set[asyncio.Task[None]] = set()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["method"] != "POST":
            await self.application(scope, receive, send)
            return
        has_arrived = False

        async def receive_only_the_body() -> Any:
            nonlocal has_arrived
            if has_arrived:
                await asyncio.Future()  # Django cancels this when it has answered.
            message = await receive()
            has_arrived = not message.get("more_body")
            return message

        task = asyncio.create_task(self.application(scope, receive_only_the_body, send))
        self.running.add(task)
        task.add_done_callback(self.running.discard)
        await asyncio.shield(task)  # Daphne cancels what outlives its connection by ten seconds.
