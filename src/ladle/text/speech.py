"""The fillers of speech, which are stop words in a corpus of transcripts."""

from collections.abc import Mapping

# By language: sounds that only speech has; and then words that are fillers where those are common.
_FILLERS = {
    "en": (
        "um umm uh uhh uhm erm hmm mhm mmhmm yeah",
        "er ah eh mm hm huh yep yup yea nope alright right know mean guess kind sort kinda sorta "
        "gonna wanna gotta cause cos basically laughs laughter laughing chuckles sighs inaudible "
        "unintelligible crosstalk pause",
    ),
    "zh": (
        "嗯 嗯嗯 呃 就是说 就是說",
        "对对 對對 对对对 對對對 是吧 对吧 對吧 怎么说 怎麼說 啊啊 哦哦",
    ),
    "de": ("äh ähm öhm mhm hm", "hmm halt naja genau okay ne lacht unverständlich"),
    "fr": ("euh heu hum", "ben bah hein ouais voilà bon rires inaudible"),
    "es": ("eh em mmm ajá", "pues bueno vale risas inaudible"),
    "pt": ("né ahn hum", "tipo tá aham risos inaudível"),
    "nl": ("eh ehm uh uhm", "hm hè oké lacht"),
    "it": ("ehm eh mmm", "cioè boh beh vabbè"),
}
_LEAST_SHARE = 0.002  # of the tokens; written texts seldom have a tenth of this


def fillers(language: str, counts: Mapping[str, int]) -> frozenset[str]:
    sounds, words = (listed.split() for listed in _FILLERS.get(language, ("", "")))
    n_sounds = sum(counts.get(sound, 0) for sound in sounds)
    is_speech = n_sounds >= max(2, _LEAST_SHARE * sum(counts.values()))
    return frozenset([*sounds, *words] if is_speech else ())
