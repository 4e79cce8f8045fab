"""The commands' names, arguments and help."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

import ladle
from ladle.cli.flags import (
    Fitting,
    Flags,
    Reading,
    SteeredFitting,
    Words,
    asking,
    flags_of,
    flattened,
)
from ladle.cli.help import GroupedCommand
from ladle.cli.options import (
    AtRandom,
    Cluster,
    Display,
    Edits,
    Force,
    Inputs,
    Jobs,
    Language,
    ModelPath,
    MovedEncoder,
    NewVectors,
    NoDocuments,
    Output,
    Running,
    Seed,
    Show,
    Steering,
    TableOrFigure,
    Themes,
)
from ladle.locales import verbatim
from ladle.options.groups import Question
from ladle.options.reading import ReadOptions

_COUNTING = Flags(
    flags_of(Question, ["by", "per", "weights", "period", "periods", "dayfirst"]), Question
)

app = Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)


def command(function: Callable[..., None]) -> None:
    @wraps(function)
    def showing(**given: Any) -> None:
        from ladle.cli.printing import tell
        from ladle.cli.progress import progress_shown
        from ladle.runtime import signals
        from ladle.runtime.threads import limited_to

        n_jobs = given["running"].jobs if "running" in given else given.get("jobs", -1)
        try:
            with progress_shown(given["display"]), limited_to(n_jobs):
                function(**given)
        except KeyboardInterrupt as interrupt:
            with signals.uninterrupted():
                for advice in signals.notes_on(interrupt):
                    tell(f"Stopped. {verbatim(advice).text()}")
            raise

    app.command(function.__name__.rstrip("_"), cls=GroupedCommand)(flattened(showing))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"ladle {ladle.__version__}")
        raise Exit


@app.callback()
def root(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find the topics in a file or folder of texts. Try: ladle train FILE -o out"""


@command
def demo(
    *,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A folder. The default is a new one.")
    ] = None,
    k: Annotated[int | None, Option("--topics", "-k", help="The number of topics.")] = None,
    fitting: Fitting,
    running: Running,
    display: Display,
) -> None:
    """Train on State of the Union speeches."""
    from ladle.cli import actions

    actions.demo(k, fitting, output, running, display)


@app.command("app")
def open_app(
    folder: Annotated[
        Path | None,
        Argument(
            metavar="[FOLDER]",
            help="A folder for projects, or one that train wrote. The default is ~/ladle-projects.",
        ),
    ] = None,
    port: Annotated[int, Option(help="The port on this computer. 0 takes a free one.")] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open Ladle in the browser, with no flags to learn."""
    from ladle.cli import actions

    actions.open_app(folder or Path("~/ladle-projects"), port, not no_browser)


@command
def inspect(
    inputs: Inputs, *, reading: Reading, words: Words, jobs: Jobs = -1, display: Display
) -> None:
    """Show how the input is read, without training."""
    from ladle.cli import actions

    actions.inspect(inputs, reading, words, jobs, display)


@command
def train(
    inputs: Inputs,
    *,
    k: Annotated[
        str,
        Option(
            "--topics",
            "-k",
            help="The number of topics; auto takes enough for the corpus.",
            show_default=False,
        ),
    ] = "auto",
    output: Output,
    reading: Reading,
    words: Words,
    steering: Steering,
    fitting: SteeredFitting,
    running: Running,
    display: Display,
) -> None:
    """Find topics; write tables, a report and the model."""
    from ladle.cli import actions

    actions.train(inputs, reading, words, k, steering, fitting, output, running, display)


@command
def topics(
    model: ModelPath,
    *,
    rename: Annotated[list[str] | None, Option(help="Store a name, as 3=Batteries.")] = None,
    names: Annotated[
        Path | None, Option(help="Store the names in a CSV file of topic and name.")
    ] = None,
    words: Annotated[int, Option(help="How many words to show.")] = 10,
    relevance: Annotated[
        float, Option(help="From 0 (distinctive words) to 1 (frequent ones).")
    ] = 1.0,
    n_themes: Themes = None,
    display: Display,
) -> None:
    """Print a model's topics, or name them."""
    from ladle.cli import actions

    actions.topics(model, n_themes, rename or [], names, words, relevance, display)


@command
def themes(
    model: ModelPath,
    *,
    n_themes: Annotated[
        int | None, Option("--themes", "-n", help="How many. A change makes this the default.")
    ] = None,
    rename: Annotated[list[str] | None, Option(help="Store a theme's name, as 1=Staff.")] = None,
    move: Annotated[
        list[str] | None, Option(help="Move a topic to a theme, as 12=1; or 12=new.")
    ] = None,
    output: TableOrFigure = None,
    language: Language = None,
    force: Force = False,
    display: Display,
) -> None:
    """Print the themes above a model's topics, name them, or move topics between them."""
    from ladle.cli import outline

    outline.themes(model, n_themes, rename or [], move or [], output, language, force, display)


@command
def name(
    path: ModelPath,
    *,
    server: Annotated[
        str | None,
        Option(
            help="A chat server, as http://localhost:11434/v1. Any key is read from LADLE_API_KEY."
        ),
    ] = None,
    model: Annotated[str | None, Option(help="The name of the server's model.")] = None,
    prompt: Annotated[
        Path | None, Option(help="Write the question to this file, to paste into any assistant.")
    ] = None,
    answer: Annotated[Path | None, Option(help="A file with the assistant's reply.")] = None,
    send: Annotated[
        bool, Option("--send", help="Let quotes go to a server on another machine, without asking.")
    ] = False,
    timeout: Annotated[
        float | None, Option(help="Seconds to wait for a reply. The default is 120.")
    ] = None,
    force: Force = False,
    display: Display,
) -> None:
    """Name the topics and themes by their texts' phrases, or by a language model."""
    from ladle.cli import outline

    outline.name(path, server, model, prompt, answer, send, timeout, force, display)


@command
def sample(
    model: ModelPath,
    *,
    n: Annotated[
        int | None, Option("--number", "-n", help="How many rows. The default is 200.")
    ] = None,
    margin: Annotated[
        float | None, Option(help="Draw about as many as this margin needs: 0.03 is ±3 points.")
    ] = None,
    seed: Annotated[int | None, Option(help="The seed. The default is that of the fit.")] = None,
    output: Annotated[Path, Option("--output", "-o", help="The .xlsx or .csv file to code in.")],
    language: Language = None,
    force: Force = False,
    display: Display,
) -> None:
    """Draw the next rows to code, at random, and remember them."""
    from ladle.cli import counting

    counting.sample(model, n, margin, seed, output, language, force, display)


@command
def codes(
    model: ModelPath,
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="A table of coded rows, or another model.")
    ] = None,
    *,
    labels: Annotated[
        list[str] | None, Option(help="The columns of codes, in FILE or else in the model.")
    ] = None,
    at_random: AtRandom = False,
    codebook: Annotated[
        str | None,
        Option(help="A file of names and descriptions; or topics or themes, for the named ones."),
    ] = None,
    rename: Annotated[
        list[str] | None, Option(help="Rename or join a code, as Cost=Price; Cost= removes it.")
    ] = None,
    reading: Annotated[
        ReadOptions, Flags(flags_of(ReadOptions, ["id", "sheet", "encoding"]), ReadOptions)
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the coded rows to this table.")
    ] = None,
    force: Force = False,
    display: Display,
) -> None:
    """Store people's codes in a model, with no new fit; or list or export them."""
    from ladle.cli import counting

    counting.codes(
        model,
        file,
        labels or [],
        at_random,
        codebook,
        rename or [],
        reading,
        output,
        force,
        display,
    )


@command
def count(
    model: ModelPath,
    inputs: Annotated[
        list[str] | None, Argument(metavar="[INPUT]...", help="New texts to count instead.")
    ] = None,
    *,
    question: Annotated[Question, _COUNTING],
    output: TableOrFigure = None,
    language: Language = None,
    vectors: NewVectors = None,
    encoder: MovedEncoder = None,
    reading: Reading,
    jobs: Jobs = -1,
    force: Force = False,
    n_themes: Themes = None,
    display: Display,
) -> None:
    """Count the texts or respondents that have each code, with a margin."""
    from ladle.cli import counting

    counting.count(
        model,
        n_themes,
        inputs or [],
        question,
        vectors,
        encoder,
        reading,
        output,
        language,
        jobs,
        force,
        display,
    )


@command
def infer(
    model: ModelPath,
    inputs: Inputs,
    *,
    output: Output,
    vectors: NewVectors = None,
    encoder: MovedEncoder = None,
    reading: Reading,
    jobs: Jobs = -1,
    force: Force = False,
    n_themes: Themes = None,
    display: Display,
) -> None:
    """Write the topic mixes of new documents, as .csv, .xlsx or .parquet."""
    from ladle.cli import actions

    actions.infer(model, n_themes, inputs, output, vectors, encoder, reading, jobs, force, display)


@command
def evaluate(
    model: ModelPath,
    inputs: Annotated[
        list[str] | None, Argument(metavar="[INPUT]...", help="Held-out documents.")
    ] = None,
    *,
    seeds: Annotated[
        int | None, Option(help="Measure reliability by this many whole refits, and store it.")
    ] = None,
    reading: Reading,
    jobs: Jobs = -1,
    n_themes: Themes = None,
    display: Display,
) -> None:
    """Print diagnostics, and perplexity on new documents."""
    from ladle.cli import actions

    actions.evaluate(model, n_themes, inputs or [], seeds, reading, jobs, display)


@command
def compare(
    first: Annotated[Path, Argument(metavar="A", help="A model.ladle file.")],
    second: Annotated[Path, Argument(metavar="B", help="Another model.ladle file.")],
    display: Display,
) -> None:
    """Match two models' topics, and list those with no counterpart."""
    from ladle.cli import actions

    actions.compare(first, second, display)


@command
def effects(
    model: ModelPath,
    *,
    question: Annotated[Question, asking("controls", "reference", "weights", "interaction")],
    of: Annotated[str, Option(help="What to compare: topics, or codes.")] = "topics",
    seeds: Annotated[
        int, Option(help="Fit again with this many other seeds, to see which findings hold.")
    ] = 0,
    output: TableOrFigure = None,
    language: Language = None,
    force: Force = False,
    n_themes: Themes = None,
    display: Display,
) -> None:
    """Test how topics or codes differ between groups, or change with a number or date."""
    from ladle.cli import groups

    groups.effects(model, n_themes, question, of, seeds, output, language, force, display)


@command
def prevalence(
    model: ModelPath,
    *,
    question: Annotated[Question, asking("within", "period", "periods", "weights")],
    output: TableOrFigure = None,
    chart: Annotated[
        str, Option(help="The figure: panels (one per topic), intensity or heat-map.")
    ] = "panels",
    language: Language = None,
    force: Force = False,
    n_themes: Themes = None,
    display: Display,
) -> None:
    """Print each topic's mean share by group or over time."""
    from ladle.cli import groups

    groups.prevalence(model, n_themes, question, output, chart, language, force, display)


@command
def words(
    model: ModelPath,
    *,
    question: Annotated[Question, asking("period", "periods")],
    n_words: Annotated[int, Option("--words", help="How many words to show.")] = 10,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .csv, .xlsx or .parquet table.")
    ] = None,
    force: Force = False,
    n_themes: Themes = None,
    display: Display,
) -> None:
    """Print the words that each group or period uses more, within each topic."""
    from ladle.cli import groups

    groups.words(model, n_themes, question, n_words, output, force, display)


@command
def metadata(
    model: ModelPath,
    file: Annotated[Path, Argument(help="A table with a row for each id.")],
    *,
    on: Annotated[str, Option(help="Its column of ids, or one that the model has too.")] = "id",
    display: Display,
) -> None:
    """Add a table's columns to a model's metadata, and rewrite the model's folder."""
    from ladle.cli import groups

    groups.metadata(model, file, on, display)


@command
def evolve(
    inputs: Inputs,
    *,
    question: Annotated[Question, asking("periods")],
    k: Annotated[
        str, Option("--topics", "-k", help="One number, one for each period as 6,8,8, or auto.")
    ],
    output: Output,
    reading: Reading,
    words: Words,
    fitting: Fitting,
    jobs: Jobs = -1,
    no_documents: NoDocuments = False,
    force: Force = False,
    display: Display,
) -> None:
    """Fit each period, and find which topics are born, end, split or merge."""
    from ladle.cli import actions

    running = Running(jobs, None, no_documents, force)
    actions.evolve(inputs, reading, words, k, fitting, question, output, running, display)


@command
def agree(
    model: ModelPath,
    *,
    codes: Annotated[str, Option(help="A column of codes, blank where a row is uncoded.")],
    jobs: Jobs = -1,
    n_themes: Themes = None,
    display: Display,
) -> None:
    """Compare the topics with people's codes. Codes that were in the fit are cross-validated."""
    from ladle.cli import validation

    validation.agree(model, n_themes, codes, display)


@command
def quiz(
    model: ModelPath,
    more: Annotated[
        list[Path] | None, Argument(metavar="[FILE]...", help="More answers, after --score.")
    ] = None,
    *,
    output: Annotated[Path | None, Option("--output", "-o", help="The page to write.")] = None,
    score: Annotated[
        list[Path] | None, Option(help="The files of answers that raters downloaded.")
    ] = None,
    language: Language = None,
    force: Force = False,
    n_themes: Themes = None,
    display: Display,
) -> None:
    """Write a page on which people look for intruders in the topics, or score their answers."""
    from ladle.cli import validation

    validation.quiz(
        model, n_themes, output, [*(score or ()), *(more or ())], language, force, display
    )


@command
def similar(
    model: ModelPath,
    *,
    id: Annotated[str | None, Option(help="The id of one of the model's documents.")] = None,
    text: Annotated[str | None, Option(help="A text of your own.")] = None,
    n: Annotated[int, Option("--number", "-n", help="How many documents to show.")] = 10,
    vectors: NewVectors = None,
    encoder: MovedEncoder = None,
    n_themes: Themes = None,
    display: Display,
) -> None:
    """Print the documents that are most like one document or text."""
    from ladle.cli import validation

    validation.similar(model, n_themes, id, text, n, vectors, encoder, display)


@command
def choose(
    inputs: Inputs,
    *,
    k: Annotated[
        str, Option("--topics", "-k", help="The numbers to compare, as 10,20,40 or 2-15 or 5-50:5.")
    ] = "10,20,40",
    seeds: Annotated[int, Option(help="How many times to fit each number of topics.")] = 3,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", help="A folder for the table and the figure, or the table's name."
        ),
    ] = None,
    reading: Reading,
    words: Words,
    fitting: Fitting,
    jobs: Jobs = -1,
    force: Force = False,
    display: Display,
) -> None:
    """Compare numbers of topics, and recommend one."""
    from ladle.cli import actions

    actions.choose(inputs, k, seeds, output, reading, words, fitting, jobs, force, display)


@command
def resume(
    model: ModelPath,
    *,
    sweeps: Annotated[int | None, Option(help="Run exactly this many more sweeps.")] = None,
    add: Annotated[list[str] | None, Option(help="A file or folder of more documents.")] = None,
    freeze: Annotated[
        bool,
        Option("--freeze", help="Sample only the added documents; the others keep their mixes."),
    ] = False,
    vectors: NewVectors = None,
    encoder: MovedEncoder = None,
    reading: Reading,
    jobs: Jobs = -1,
    cluster: Cluster = None,
    no_documents: NoDocuments = False,
    display: Display,
) -> None:
    """Continue training, and rewrite the model's folder."""
    from ladle.cli import actions

    actions.resume(
        model,
        sweeps,
        add or [],
        freeze,
        vectors,
        encoder,
        reading,
        jobs,
        cluster,
        no_documents,
        display,
    )


@command
def refine(
    model: ModelPath,
    *,
    edits: Edits,
    output: Output,
    sweeps: Annotated[int | None, Option(help="Run exactly this many sweeps afterwards.")] = None,
    running: Running,
    display: Display,
) -> None:
    """Merge or split topics, drop words or join synonyms, into a new folder."""
    from ladle.cli import actions

    actions.refine(model, edits, sweeps, output, running, display)


@command
def report(
    model: ModelPath,
    *,
    output: Output,
    by: Annotated[str | None, Option(help="The column whose differences to show.")] = None,
    held: Annotated[dict[str, Any], Flags(flags_of(Question, ["controls", "cluster"]), dict)],
    show: Show = None,
    language: Language = None,
    no_documents: NoDocuments = False,
    force: Force = False,
    n_themes: Themes = None,
    display: Display,
) -> None:
    """Write a model's report again."""
    from ladle.cli import actions

    options = {"documents": not no_documents, "by": by, "language": language, "show": show}
    actions.report(model, n_themes, output, options | held, force, display)


@command
def export(
    model: ModelPath,
    *,
    to: Annotated[
        str | None, Option(help="xlsx, docx, csv or mallet. The default follows -o.")
    ] = None,
    output: Output,
    show: Show = None,
    language: Language = None,
    force: Force = False,
    n_themes: Themes = None,
    display: Display,
) -> None:
    """Write a workbook or a Word file; or full tables or a MALLET state into a folder."""
    from ladle.cli import actions

    actions.export(model, n_themes, to, output, show, language, force, display)


@command
def import_(
    state: Annotated[Path, Argument(help="From MALLET's --output-state.")],
    *,
    output: Output,
    seed: Seed = 0,
    encoding: Annotated[str | None, Option(help="The state's encoding.")] = None,
    no_documents: NoDocuments = False,
    force: Force = False,
    display: Display,
) -> None:
    """Make a model from a MALLET state."""
    from ladle.cli import actions

    actions.import_state(state, output, seed, encoding, no_documents, force, display)
