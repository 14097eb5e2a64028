"""What a call that has ended shows of its model and its connection, kept for the calls that follow."""

from providers.catalogue import observations
from providers.vendors import BUILTIN
from streams.engine.calls import COMPLETE, Call

REASONS_AFTER_ALL = "This model turns out to reason, so from now on it gets more tokens unless you set them."


def learn_from(call: Call) -> None:
    """Safe to repeat. It locks only the connection, so it is called outside the run's transaction."""
    connection, model = call.choice.connection, call.choice.facts
    if call.allowance:
        observations.remember_allowance(connection, model.id, call.allowance)
    elif model.allowance and call.finish == "length":
        # It may have been lifted since, and finding out costs only a refused request.
        observations.forget_allowance(connection, model.id)
    if call.ending is COMPLETE and connection.call_error:
        observations.mark(connection, "")
    if _turns_out_to_reason(call):
        observations.observe(connection, model.id, reasoning=True)
        if (
            model.reasoning is None
            and _thought_to_the_limit(call)
            and REASONS_AFTER_ALL not in call.reply.notices
        ):
            call.reply.notices.append(REASONS_AFTER_ALL)


def _turns_out_to_reason(call: Call) -> bool:
    """Any model can be talked into writing a <think> tag, so it takes more to overturn a stated no."""
    meter, stated = call.meter, call.choice.facts.reasoning
    if stated or call.choice.connection.vendor == BUILTIN:
        return False
    is_counted = bool(meter.usage and meter.usage.reasoning_tokens)
    is_shown = bool(call.reasoning_and_text()[0].strip())
    return is_counted or _thought_to_the_limit(call) or (is_shown and stated is None)


def _thought_to_the_limit(call: Call) -> bool:
    if call.finish != "length" or call.meter.text.length or call.tool_calls:
        return False
    # A tool call that was cut off shows nothing either.
    is_hidden = bool(call.meter.usage and call.meter.usage.output_tokens) and not call.prompt.tools
    return bool(call.meter.reasoning.length) or is_hidden
