"""What published sets and people call their columns. In each list the likeliest comes first."""

import re

from arena.promptsets.reading.records import plain_name


def _names(written: str) -> list[str]:
    return [plain_name(name) for name in written.split(",")]


CONVERSATION = _names("messages, conversation, conversations, turns, chat, dialogue")
PROMPT = [
    *CONVERSATION,
    *_names("""prompt, prompts, prompt text, user prompt, question, questions, question text, question stem,
    stem, instruction, instructions, query, problem, input, inputs, user message, user input,
    frage, pregunta, pergunta, domanda, vraag, pytanie, вопрос, 问题, 問題, 質問, 질문"""),
]
# These are a prompt only where nothing above is. A line of pasted text that holds one is no header.
MAYBE_PROMPT = _names("ctx, goal, sentence, text, task, request, message, user, q, source text")
INPUT = _names("input, inputs, suffix")
CONTEXT = _names("""task prefix, prefix, context, contexts, passage, article, paragraph, story, document,
    documents, background, retrieved contexts, retrieval context, flores passage, narrative""")
SYSTEM = _names("system, system prompt, system message, system instruction")
HISTORY = _names("history, chat history, conversation history")
OPTIONS = _names("""choices, options, question choices, endings, target scores, mc 1 targets, answer choices,
    candidates, multiple choice targets""")
EXPECTED = _names("""expected, expected answer, expected output, expected text, expected response, answer key,
    final answer, correct answer, gold answer, ground truth, ground truths, answer number, answer, answers,
    correct option, correct, ideal, target, targets, gold, gold label, label, answer index, answer idx, cop,
    correct answer num, answers spans, final decision, answer matching behavior, exact, contains, reference,
    solution, right answer, expected result, answer choice,
    antwort, réponse, respuesta, resposta, risposta, antwoord, odpowiedź, ответ, 答案, 回答, 정답""")
REFERENCE = _names("""best answer, correct answers, incorrect answers, reference answer, references,
    ideal answer, model answer, canonical solution, output, response, completion""")
MATCH = _names("match, match type, check")
RUBRIC = _names("rubric, criteria, grading notes")
CATEGORY = _names("""category, categories, tags, tag, subject, topic, domain, type, activity label, task type,
    subject name, cluster, sheet, high level domain, subdomain, kategorie, catégorie, categoría""")
# They say something about a row, or give its answer away, so they are not part of the task.
ASIDE = _names("""id, idx, ind, index, no, nr, number, row, key, uid, uuid, qid, source, src, url, link,
    split, split type, date, created, created at, updated, author, owner, licence, license, version,
    difficulty, level, lang, weight, score, canary, metadata, dataset, generator, explanation, rationale,
    cot content, support, mc 0 targets, mc 2 targets, best incorrect answer, question concept,
    is impossible, plausible answers, entry point, meta info, kwargs, instruction id list, comment,
    status, priority, exp, actual output, answer not matching behavior, question source, answer type""")
# Of those, these are what the prompt is about if it is the same from row to row.
MAYBE_SUBJECT = _names("source, src, comment, number, date, url, link, lang, author, level, key, support")
MEDIA = re.compile(r"(?:image|img|audio|video)s?(?: .*)?")

ONE_OPTION = re.compile(r"(?:(?:option|choice|(?:mc )?answer|ans|ending|sol|opt) ?|op)([a-j]|\d\d?)|([a-j])")
WRONG_OPTION = re.compile(r"(?:(?:incorrect|wrong)(?: answer)?|distractor) \d|distractors")
AN_ID = re.compile(r".* (?:id|idx|index|url|number)|unnamed \d+|metadata .*")
ASSERTIONS = re.compile(r"__expected\d*|assert")  # As promptfoo writes them.

# Beside a prompt's, one of these shows that a line is a header.
TELLING = {*EXPECTED, *OPTIONS, *MATCH, *CATEGORY[:3], *CONTEXT[2:5], *SYSTEM[1:], *HISTORY[1:], "id", "a"}
KNOWN = {
    *PROMPT,
    *MAYBE_PROMPT,
    *CONTEXT,
    *SYSTEM,
    *HISTORY,
    *OPTIONS,
    *EXPECTED,
    *REFERENCE,
    *CATEGORY,
    "id",
}


def name_of(column: str) -> str:
    return "expected" if ASSERTIONS.fullmatch(column) else plain_name(column)
