"""Which language a text is in, and the stems of its words."""

import threading
from collections import Counter
from collections.abc import Iterable
from functools import cache

import regex
import Stemmer

DEFAULT = "english"

# Words that carry grammar and no subject, without accents. One list serves every query, so a word is left out where
# another of these languages gives it a meaning, as English does to the German "war" and the French "car".
FUNCTION_WORDS = {
    "english": """
        a about after all also am an and any are as at be because been before being between both but by can could did
        do does doing during each for from had has have having he her here him his how i if in into is it its many me
        much my no nor not of on onto or our please s shall she should so some such t than that the their them then
        there these they this those through to too until upon us very was we were what when where whether which while
        who whom whose why will with within would you your""",
    "german": """
        aber als am auch auf aus bei bis das dass dem der des diese dieser dieses durch ein eine einem einen einer eines
        er es fur gibt haben ich ihre im in ist kann mit nach nicht noch nur oder sich sie sind uber um und uns unsere
        vom von wann warum was welche welcher welches wenn wer werden wie wir wird wo wurde zu zum zur""",
    "french": """
        a au aux avec c ce ces cette combien d dans de des du elle en est et il ils j je l la le les leur ne nous ou pas
        pourquoi qu quand que quel quelle quelles quels qui quoi se ses sont sur un une vous""",
    "spanish": """
        a al como cual cuales cuando cuanto cuantos de del donde el ella en es esta este fue la las lo los mas no para
        pero por que quien se su sus un una y""",
    "portuguese": """
        a ao aos as com como da das de do dos e ela ele em foi mais na nao nas no nos o onde para pela pelo por qual
        quando quanto que quem se seu sua uma""",
    "italian": """
        a al alla anche che ci da dal degli dei del della delle di e gli i il in l la le nel nella piu quale quando
        quanto si sono su sul un una""",
    "dutch": """
        aan als bij dat de deze dit een en er het hij hoe ik in is naar niet om ook te uit voor waar wat welke werd wie
        wordt zijn""",
    "swedish": "att av de det en ett fran har hur i inte jag och om pa som vad vilka vilken",
    "danish": "af at de det en er et fra har hvad hvilke hvor hvordan i ikke jeg og om pa som til",
    "finnish": "ei etta ja joka kanssa kuin mika miten mutta myos oli on ovat se seka tama",
    "polish": "czy dla do i jak jaki jest ktore ktory na nie od oraz przez sie w z ze",
    "turkish": "bir bu da de gibi hangi icin ile nasil nedir olan olarak ve veya",
    "russian": "а без был была были в во где для до же за и из или к как какой когда кто ли на не о от по с у что это",
}
WORDS_OF = {language: frozenset(words.split()) for language, words in FUNCTION_WORDS.items()}
STOP_WORDS = frozenset[str]().union(*WORDS_OF.values())
# Question words are rare in documents, so left in a query they would get a high IDF.
CHINESE_QUESTION_WORDS = regex.compile(
    "[为為]?什[么麼]|怎[么麼][样樣]?|如何|多少|是否|[请請][问問]|哪[里裡个個些一]?|[谁誰吗嗎呢]"
)

# These languages routinely write a compound as one word.
COMPOUNDING = {"german", "dutch", "swedish", "danish", "finnish"}
# A word in one of these scripts gets that language's stem, whatever text it stands in.
SCRIPT = regex.compile(
    r"(?P<russian>\p{Cyrillic})|(?P<greek>\p{Greek})|(?P<arabic>\p{Arabic})|(?P<hindi>\p{Devanagari})"
    r"|(?P<tamil>\p{Tamil})|(?P<armenian>\p{Armenian})"
)
# A text that has many letters in one of these scripts is taken to be in that language. Japanese comes before
# Chinese, whose characters it shares.
LETTERS_OF = {
    language: regex.compile(rf"{letters}+")
    for language, letters in {
        "japanese": r"[\p{Hiragana}\p{Katakana}]",
        "korean": r"\p{Hangul}",
        "chinese": r"\p{Han}",
        "hindi": r"\p{Devanagari}",
        **{name: rf"\p{{{name}}}" for name in ("greek", "arabic", "hebrew", "thai", "tamil", "armenian")},
    }.items()
}
SCRIPT_SAMPLE_CHARS = 2000
MIN_SHARE_OF_SCRIPT = 0.15

# Snowball's stemmers are not thread-safe.
stemmer_lock = threading.Lock()
stemmer_for = cache(Stemmer.Stemmer)


def language_of(folded_words: Iterable[tuple[str, int]]) -> str:
    """Return the language with the most function words among the (word, count) pairs, or English if none has any."""
    counts: Counter[str] = Counter()
    for word, count in folded_words:
        if word in STOP_WORDS and len(word) > 1:
            counts[word] += count
    return max(WORDS_OF, key=lambda language: sum(counts[word] for word in counts.keys() & WORDS_OF[language]))


def language_by_script(text: str) -> str | None:
    sample = text[:SCRIPT_SAMPLE_CHARS]
    for language, letters in {} if sample.isascii() else LETTERS_OF.items():
        if sum(map(len, letters.findall(sample))) > MIN_SHARE_OF_SCRIPT * sum(map(str.isalpha, sample)):
            return language
    return None


def stem(word: str, language: str) -> str:
    script = None if word.isascii() else SCRIPT.match(word)
    language = DEFAULT if language in LETTERS_OF else language
    with stemmer_lock:
        return str(stemmer_for(script.lastgroup if script else language, 0).stemWord(word))
