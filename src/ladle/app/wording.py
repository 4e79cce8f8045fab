"""The library's messages and progress, in the words of the screens."""

import re

from ladle.locales import Language, Sentence, say
from ladle.locales.recognising import translated
from ladle.runtime.progress import Event

# What each flag is called on the screens.
LABELS = {
    "text": say("Column of texts"),
    "id": say("Column of ids"),
    "sheet": say("Sheet"),
    "format": say("Format"),
    "encoding": say("Encoding"),
    "language": say("Language of the texts"),
    "split": say("Cut long texts into passages"),
    "stop-words": say("Struck out"),
    "terms": say("Terms to keep whole"),
    "drop-duplicates": say("Leave out copies of a text"),
    "drop-repeated": say("Leave out lines that many texts repeat"),
    "encoder": say("The encoder"),
    "cluster-by": say("Independent units"),
}
_FLAG = re.compile(rf"(?<!-)--({'|'.join(LABELS)})(?![\w-])(?: ?[(（]\w+=\S+?[)）])?", re.ASCII)
_STAGES = {
    "Reading": say("Reading the texts"),
    "Choosing the words": say("Choosing the words"),
    "Loading the encoder": say("Loading the encoder"),
    "Embedding": say("Finding the meaning of the texts"),
    "Searching": say("Step 1 of 3: looking for a good start"),
    "Sampling": say("Step 2 of 3: improving the topics"),
    "Averaging": say("Step 3 of 3: steadying the estimates"),
    "Fitting": say("Fitting"),
    "Making the changes": say("Making the changes"),
    "Saving the model": say("Saving the model"),
    "Opening the model": say("Opening the model"),
    "Measuring the topics": say("Measuring the topics"),
    "Checking the topics": say("Checking the topics"),
    "Writing the report": say("Writing the report"),
    "Inferring": say("Finding the topics of the new texts"),
    "Exporting": say("Writing the file"),
}


def with_labels(text: str, language: Language) -> str:
    return _FLAG.sub(lambda flag: f"“{LABELS[flag[1]].text(language)}”", text)


def message(text: str, language: Language) -> str:
    return with_labels(translated(text, language), language)


def labelled(sentence: Sentence) -> Sentence:
    return Sentence(lambda language: with_labels(sentence.text(language), language))


def progress(event: Event | None) -> Sentence:
    stage = _STAGES.get(event.name if event else "", say("Working"))
    if event is None or not event.done or event.total:
        return stage
    return say("{stage}: {n:,}", stage=stage, n=event.done)
