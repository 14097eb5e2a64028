"""What a question is made of, as opposed to what it is about. Spelled as `terms.fold` leaves it."""

import re

_ENGLISH = """
    a about after again all also am an and any anything are aren as at be because been before being both but
    by can could couldn d did didn do does doesn doing don during each explain for from get give got had has
    hasn have haven having he hello her here hers hey hi him his how i if in into is isn it its just know let
    ll m many me might mine more most much must my need no nor not now of off ok okay on once only or other
    our ours out over own please re really remind s said same say says shall she should shouldn so some
    something such t tell than thank thanks that the their them then there these they this those through to
    too under until up us ve very want was wasn we were weren what when where which while who whom whose why
    will with would wouldn yes you your yours
"""
# Only those that are not also English words.
_FRENCH = """
    ai au aux avec c ce ces cette chez combien dans de des dois du elle en est et etait il j je l la le les ma
    mes moi mon n ne nos notre nous ou pas peux pourquoi qu quand que quel quelle quelles quels qui quoi sont
    sur tu une vous
"""
_GERMAN = """
    aus bei beim bitte das dem der ein eine einem einen einer fur habe haben ich im ist kann mein meine meinem
    meinen meiner meines mich mir mit nicht noch oder sich sie sind uber um und unser unsere unserem unseren
    unserer viel viele vom von wann warum welche welchem welchen welcher welches wer wie wir wird wo zu
    zum zur
"""
_SPANISH = """
    al como cual cuales cuando cuanta cuantas cuanto cuantos del donde el es esta este esto las lo los mi mis
    nuestra nuestro para por puedo quien se sobre su sus tengo tiene un una y
"""
_HINDI = "कब क्या कहाँ कौन कैसे है हैं का की के को में"
WORDS = frozenset(" ".join([_ENGLISH, _FRENCH, _GERMAN, _SPANISH, _HINDI]).split())

# Words that turn up whatever the subject, and other languages' small words that are also English.
VAGUE = """
    actually ago always answer around ask back bad best better big call check come continue current date day
    decide describe detail different due end even ever every exactly example far few find first go good great
    happen help high hour idea keep last later least left less like list little long look lot make mean
    mention minute month name never new next note number often old one paragraph people place point put
    question quick right see send sentence short shorter show simple small start still summarise summarize
    summary sure take test text thing think three time today told tomorrow try two use usual way week well
    went word work write wrote year yet
    elaborate expand redo rephrase retry rewrite shorten simplify translate
    comment con den die hat hay pour son war
"""
_VAGUE_CHINESE = """
    一下 可以 需要 应该 應該 之前 之后 之後 以前 以后 以後 上次 下次 最近 现在 現在 今天 明天 关于 關於
    根据 根據 笔记 筆記 总结 總結 解释 解釋 决定 決定 记得 記得 知道 意思 名字 时间 時間 提到 写过 寫過
    要 还 還 对 對 叫 做 些 都 也 就 给 給 把 能 帮 幫 几 幾 得
"""
VAGUE_UNSPACED = re.compile("|".join(_VAGUE_CHINESE.split()))

_CHINESE_ASKING = "什么|什麼|怎么|怎麼|如何|多少|多久|哪|[几幾][点點号號月天个個]|[谁誰吗嗎]"

# Someone who writes so asks about their own affairs. "How do I" and "give me" say no such thing.
PERSONAL = re.compile(
    r"\b(?:my|our|we|(?:did|have|had|am|was) i"
    r"|(?:when|where|who|what|which|much)(?: \w+){0,2} do i"
    r"|remind me|mon|ma|mes|notre|nos|j.ai|(?:mein|unser)(?:e[mnrs]?)?|habe ich|mis?|nuestr[oa]s?|tengo"
    r"|내|우리)\b|我的|我们|我們|我家|私の|うちの"
    rf"|(?<![帮幫给給诉訴替为為教让讓])我(?![想要该該应應能可需怎如])\w{{0,12}}(?:{_CHINESE_ASKING})"
)
QUESTION = re.compile(
    rf"[?¿]|^(?:what|when|where|who|which|how|why|did|is|are|does|remind)\b|[呢か]。?$|{_CHINESE_ASKING}"
)
GENERAL = re.compile(r"\ban?\b|^(?:what|who) (?:is|are) (?!the )|\bshould i\b")  # Not about one known thing.
GERMAN = re.compile(r"\b(?:das|dem|der|eine?[mnr]?|ich|ist|meine?[mnr]?|und|wie|wann)\b")

_CHINESE = """
    为什么 為什麼 什么时候 什麼時候 什么 什麼 怎么样 怎么 怎麼 如何 多少 多久 哪里 哪裡 哪个 哪些
    请问 請問 告诉我 告訴我 我们 我們
"""
_JAPANESE = """
    について ください でしょうか ですか ますか ました でした ません です ます 教えて という どこ いつ
    どんな どの どう なぜ これ それ この その ある あり いる して する から まで
"""
_KOREAN = r"\b(?:내|우리)\b \b(?:언제|얼마|어디|무엇|뭐|누구|어떻게|알려)\w*"
UNSPACED = re.compile("|".join([*_CHINESE.split(), *_JAPANESE.split(), *_KOREAN.split()]))
CHARACTERS = (
    "的了是在我你他她它吗嗎呢吧啊和与有个個这這那哪谁誰请請私何はがをにのともでへやかねよてたいなだる"
)
