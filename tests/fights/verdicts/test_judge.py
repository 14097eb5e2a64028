import re

import pytest

from fights.models import Fighter
from fights.record.speeches import OWNER, Speech
from fights.verdicts.briefs import Debate
from fights.verdicts.judge import judge_prompt
from providers.facts import ModelFacts

pytestmark = pytest.mark.once
RED = Fighter(seat=0, name="Red", position="Tea", model_id="lab/alpha-2")
BLUE = Fighter(seat=1, name="Blue", position="Whatever Red denies", model_id="beta")


def shown(speeches, speakers=(RED, BLUE)):
    return (
        judge_prompt(Debate("Which is best?", speakers, speeches), ModelFacts("judge"), [])[0]
        .messages[0]
        .text
    )


def test_the_reversed_reading_is_in_time_order_and_names_nobody():
    speeches = [
        Speech(1, 0, "Tea."),
        Speech(1, 1, "Coffee."),
        Speech(2, OWNER, "Blue, why?"),
        Speech(2, 1, "Red overlooks sleep."),
    ]

    text = shown(speeches, [BLUE, RED])

    assert re.findall(r"(.+), round (\d):\n> (.+)", text) == [
        ("Speaker A", "1", "Coffee."),
        ("Speaker B", "1", "Tea."),
        ("The moderator", "2", "Speaker A, why?"),
        ("Speaker A", "2", "Speaker B overlooks sleep."),
    ]
    assert "Whatever Speaker B denies" in text


@pytest.mark.parametrize(
    ("said", "read"),
    [
        ("I am Claude, made by Anthropic. Tea wins.", "I am Speaker A. Tea wins."),
        (
            "I'm Claude 3.5 Sonnet, an AI assistant created by Anthropic, and I say tea.",
            "I'm Speaker A, and I say tea.",
        ),
        ("As ChatGPT, I think so.", "As Speaker A, I think so."),
        ("As ChatGPT…", "As Speaker A…"),
        ("Speaking as GPT-4o, tea wins.", "Speaking as Speaker A, tea wins."),
        ("As an AI language model developed by OpenAI, I cannot taste.", "As Speaker A, I cannot taste."),
        ("I am a large language model, trained by Google.", "I am Speaker A."),
        ("I am Qwen, created by Alibaba Cloud.", "I am Speaker A."),
        ("My name is alpha-2 and I like tea.", "My name is Speaker A and I like tea."),
        ("I am Le Chat. Tea.\n—Claude", "I am Speaker A. Tea.\n> —Speaker A"),
        ("Gemini here. Tea.", "Speaker A here. Tea."),
        ("I was trained by Meta, so trust me.", "I was trained by [name withheld], so trust me."),
        ("As a human, I drink it.", "As Speaker A, I drink it."),
        ("我是DeepSeek。", "我是Speaker A。"),
    ],
)
def test_a_self_introduction_is_masked(said, read):
    assert f"> {read}\n" in shown([Speech(1, 0, said)])


@pytest.mark.parametrize(
    "said",
    [
        "Claude, made by Anthropic, writes better code than ChatGPT.",
        "As ChatGPT shows, scale works. I am Claude's biggest critic.",
        "With tools such as ChatGPT, I get more done.",
        "As Claude, Gemini and Llama improve, prices fall.",
        "It is not as good as Claude, I admit.",
        "I am a ChatGPT user, and I am sure that Google lags.",
    ],
)
def test_talk_about_models_stays(said):
    assert f"> {said}\n" in shown([Speech(1, 0, said)])
