"""The library's messages and progress, in the words of the screens."""

from ladle.locales import Language, Message, say
from ladle.locales.spelling import Option, Spelling, as_flag
from ladle.runtime.progress import Event

# What each option is called on the screens.
LABELS = {
    "text": say("Column of texts"),
    "id": say("Column of ids"),
    "sheet": say("Sheet"),
    "format": say("Format"),
    "encoding": say("Encoding"),
    "language": say("Language of the texts"),
    "split": say("Cut long texts into passages"),
    "stop_words": say("Struck out"),
    "phrases": say("Terms to keep whole"),
    "drop_duplicates": say("Leave out copies of a text"),
    "drop_repeated": say("Leave out lines that many texts repeat"),
    "encoder": say("The encoder"),
    "cluster": say("Independent units"),
    "labels": say("Column of codes"),
    "at_random": say("I drew these rows at random"),
    "server": say("The server's address"),
    "model": say("Its model"),
    "sample()": say("Code texts"),
    "add_codes()": say("Codes and files"),
    "count()": say("Count"),
}
_STAGES = {
    "Reading": say("Reading the texts"),
    "Choosing the words": say("Choosing the words"),
    "Loading the encoder": say("Loading the encoder"),
    "Embedding": say("Finding the meaning of the texts"),
    "Learning the words' vectors": say("Finding the meaning of the texts"),
    "Searching": say("Step 1 of 3: looking for a good start"),
    "Sampling": say("Step 2 of 3: improving the topics"),
    "Averaging": say("Step 3 of 3: steadying the estimates"),
    "Fitting": say("Fitting"),
    "Making the changes": say("Making the changes"),
    "Naming the topics": say("Naming the topics"),
    "Asking for names": say("Asking for names"),
    "Saving the model": say("Saving the model"),
    "Opening the model": say("Opening the model"),
    "Measuring the topics": say("Measuring the topics"),
    "Checking the topics": say("Checking the topics"),
    "Writing the report": say("Writing the report"),
    "Inferring": say("Finding the topics of the new texts"),
    "Reading the texts for codes": say("Reading the texts"),
    "Learning the codes": say("Learning the codes"),
    "Counting": say("Counting"),
    "Exporting": say("Writing the file"),
}


def spelling(language: Language) -> Spelling:
    """Spell an option by its label on the screens. One that has none is spelled as its flag."""

    def spell(option: Option) -> str:
        label = LABELS.get(option.name)
        return f"“{label.text(language)}”" if label else as_flag(option)

    return spell


def progress(event: Event | None) -> Message:
    stage = _STAGES.get(event.stage if event else "", say("Working"))
    if event is None or not event.done or event.total:
        return stage
    return say("{stage}: {n:,}", stage=stage, n=event.done)
