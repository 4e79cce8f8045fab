"""The library's messages and progress, in the words of the screens."""

from ladle.locales import Language, Message, say
from ladle.locales.spelling import UNAVAILABLE, Option, Spelling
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
    "header": say("Row of the header"),
    "separate": say("Keep several columns apart, as separate answers"),
    "vocabulary": say("Bring its vocabulary"),
    "no_answer": say("Texts that are no answer"),
    "extra_stop_words": say("Struck out"),
    "keep_words": say("Words to keep"),
    "synonyms": say("Words that mean the same"),
    "pos": say("Parts of speech"),
    "lemmatize": say("Count the forms of a word as one"),
    "min_df": say("Keep words that are in at least this many texts"),
    "keywords": say("I know some of the topics"),
    "n_components": say("Number of topics"),
    "random_state": say("Seed"),
    "n_iter": say("Run more sweeps"),
    "stability()": say("Check with other seeds"),
    "dayfirst": say("Order in dates"),
    "weights": say("Survey weights"),
    "periods": say("Periods"),
    "documents": say("Leave the texts out of the report"),
    "show": say("More columns in the report and the Word file"),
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
    "prevalence()": say("Questions"),
}
# The step that offers each of them.
_STEPS = {
    say("Texts"): "text id sheet format encoding language split header separate vocabulary",
    say("Words"): "no_answer extra_stop_words keep_words synonyms pos lemmatize min_df phrases "
    "drop_duplicates drop_repeated",
    say("Fit"): "encoder labels keywords n_components random_state",
    say("Topics"): "n_iter stability()",
    say("Count"): "at_random sample() add_codes()",
    say("Questions"): "cluster dayfirst periods",
    say("Take away"): "documents show",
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
    """Spell an option by its label, and the step that has it. The app never names a flag."""

    def spell(option: Option) -> str:
        if (label := LABELS.get(option.name)) is None:
            return UNAVAILABLE
        for step, names in _STEPS.items():
            if option.name in names.split():
                return say("“{label}” (under {step})", label=label, step=step).text(language)
        return f"“{label.text(language)}”"

    return spell


def progress(event: Event | None) -> Message:
    stage = _STAGES.get(event.stage if event else "", say("Working"))
    if event is None or not event.done or event.total:
        return stage
    return say("{stage}: {n:,}", stage=stage, n=event.done)
